//! A job posting: optional fields, a described enum, and a rule on a nested struct.

mod common;

use saidex::{Extract, Issue};

#[derive(Debug, Extract)]
struct JobPosting {
    company: String,
    job_title: String,
    city: Option<String>,
    workplace: Workplace,
    /// The technologies that are asked for.
    skills: Vec<String>,
    #[extract(range = ..=50)]
    years_of_experience: Option<u8>,
    /// For a year.
    salary: Option<Salary>,
}

#[derive(Debug, Extract)]
#[serde(rename_all = "snake_case")]
enum Workplace {
    /// Every day at the employer's.
    OnSite,
    /// Some days at the employer's.
    Hybrid,
    /// No days at the employer's.
    Remote,
}

#[derive(Debug, Extract)]
#[extract(invariant(low_to_high, on(highest)))]
struct Salary {
    lowest: u32,
    highest: u32,
}

fn low_to_high(salary: &Salary) -> Result<(), Issue> {
    if salary.lowest <= salary.highest { Ok(()) } else { Err(Issue::new("is below the lowest salary")) }
}

fn main() -> std::process::ExitCode {
    common::run(async {
        let text = common::text(include_str!("texts/job_posting.txt"))?;
        println!("{:#?}", JobPosting::extract(&common::model().await?, text).await?);
        Ok(())
    })
}
