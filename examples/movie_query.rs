//! A question answered by querying a table. The tool's errors tell the model how to mend a bad query.
//!
//! The optional file holds the question.

mod common;

use saidex::Extract;
use serde::Serialize;

#[derive(Clone, Serialize)]
struct Movie {
    title: &'static str,
    genre: &'static str,
    year: u16,
    rating: f64,
}

const MOVIES: [Movie; 5] = [
    Movie { title: "Salt Harbour", genre: "drama", year: 2019, rating: 7.9 },
    Movie { title: "The Long Orbit", genre: "science fiction", year: 2021, rating: 8.4 },
    Movie { title: "Paper Moons", genre: "science fiction", year: 2016, rating: 8.8 },
    Movie { title: "Static Bloom", genre: "science fiction", year: 2023, rating: 7.1 },
    Movie { title: "Two Left Feet", genre: "comedy", year: 2022, rating: 6.5 },
];

#[derive(Extract)]
#[serde(rename_all = "snake_case")]
enum Order {
    BestFirst,
    NewestFirst,
}

/// Lists the films of a genre.
#[saidex::tool]
fn find_movies(
    genre: &str,
    /// The earliest year to include.
    since: Option<u16>,
    order: Order,
) -> Result<Vec<Movie>, String> {
    if !MOVIES.iter().any(|movie| movie.genre == genre) {
        return Err("no such genre: use drama, science fiction or comedy".into());
    }
    let mut found: Vec<_> =
        MOVIES.into_iter().filter(|movie| movie.genre == genre && Some(movie.year) >= since).collect();
    found.sort_by(|a, b| match order {
        Order::BestFirst => b.rating.total_cmp(&a.rating),
        Order::NewestFirst => b.year.cmp(&a.year),
    });
    Ok(found)
}

/// Every value must come from a tool's result: the question itself is no evidence.
#[derive(Debug, Extract)]
#[extract(grounded)]
struct Pick {
    title: String,
    rating: f64,
}

fn main() -> std::process::ExitCode {
    common::run(async {
        let question = common::text("What is the best sci-fi film since 2020?")?;
        let input = saidex::Input::default().question(question);
        let run = Pick::extractor(&common::model().await?).tool(find_movies_tool()).run(input).await;
        run.stats.tool_calls.iter().for_each(|call| println!("{}({}) -> {:?}", call.name, call.arguments, call.result));
        println!("{:#?}", run.result?);
        Ok(())
    })
}
