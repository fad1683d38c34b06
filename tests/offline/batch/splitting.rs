//! Long documents, with a model that lists each word that starts with `@`.

use saidex::batch::Splitter;
use saidex::provider::{Finish, Request, Response, async_trait};
use saidex::{Error, ErrorKind, Extract, Provider};
use serde_json::json;

#[derive(Debug, PartialEq, Extract)]
struct Mention {
    #[extract(grounded)]
    name: String,
}

#[derive(Clone)]
struct Lister {
    most: usize,
}

fn names(text: &str) -> Vec<&str> {
    text.split([' ', '.', '\n']).filter_map(|word| word.strip_prefix('@')).collect()
}

#[async_trait]
impl Provider for Lister {
    async fn complete(&self, request: &Request) -> Result<Response, Error> {
        let text = request.turns[0].text();
        if text.contains("poison") {
            return Err(Error::new(ErrorKind::Server, "down"));
        }
        let mut response =
            Response::text(json!(Vec::from_iter(names(text).iter().map(|name| json!({"name": name})))).to_string());
        if names(text).len() > self.most {
            response.finish = Finish::Truncated("length".into());
        }
        Ok(response)
    }
}

fn minutes(distinct: usize) -> String {
    (0..120).map(|number| format!("Then @né{} spoke for a while. ", number % distinct)).collect()
}

#[tokio::test]
async fn overlaps_make_no_duplicates_and_true_repeats_stay() {
    for (distinct, most) in [(1000, 99), (1, 99), (3, 99), (1000, 9), (2, 9)] {
        let text = minutes(distinct);
        let items = Splitter::new(Vec::<Mention>::extractor(&Lister { most }))
            .pieces(500, 100)
            .run(&text)
            .await
            .complete()
            .unwrap();
        assert_eq!(Vec::from_iter(items.iter().map(|item| &item.value.name)), names(&text), "{distinct} {most}");
        assert!(items.iter().all(|item| text[item.spans[0].range.clone()] == item.value.name));
    }
}

#[tokio::test]
async fn a_failed_piece_is_reported() {
    let text = format!("{}A poison pill. {}", minutes(1000), minutes(1000));
    let splitter = Splitter::new(Vec::<Mention>::extractor(&Lister { most: 99 })).pieces(500, 100);
    assert!(text[splitter.run(&text).await.complete().unwrap_err().range].contains("poison"));
    let (items, failures) = splitter.run(&text).await.into_parts();
    assert!(items.len() > 200 && !failures.is_empty());
}

/// Finds nothing in a short text, such as an overlap on its own.
#[derive(Clone)]
struct NeedsContext;

#[async_trait]
impl Provider for NeedsContext {
    async fn complete(&self, request: &Request) -> Result<Response, Error> {
        let text = request.turns[0].text();
        if text.len() < 150 && !text.contains("né119") {
            return Ok(Response::text("[]"));
        }
        Lister { most: 99 }.complete(request).await
    }
}

#[tokio::test]
async fn two_items_on_the_same_bytes_are_one() {
    let text = minutes(1000);
    let gathered = Splitter::new(Vec::<Mention>::extractor(&NeedsContext)).pieces(500, 100).run(&text).await;
    assert_eq!(Vec::from_iter(gathered.complete().unwrap().into_iter().map(|item| item.value.name)), names(&text));
}

#[tokio::test]
async fn only_an_overlap_in_doubt_costs_a_run() {
    let text = format!("@a {}@b", "word ".repeat(200));
    let gathered = Splitter::new(Vec::<Mention>::extractor(&Lister { most: 99 })).pieces(500, 100).run(&text).await;
    assert_eq!(gathered.stats.len(), 3);
    let text = format!("@a {}@a", "word ".repeat(120));
    let gathered = Splitter::new(Vec::<Mention>::extractor(&Lister { most: 99 })).pieces(500, 100).run(&text).await;
    assert_eq!((gathered.stats.len(), gathered.complete().unwrap().len()), (3, 2));
}

#[tokio::test]
async fn pieces_overlap_however_long_the_paragraphs_are() {
    for (gap, words) in [("\n\n", 20), ("\n", 9), (". ", 40), (" ", 1), ("\n\n", 1000)] {
        let word = |number: usize| format!("@né{number}{}", if number.is_multiple_of(words) { gap } else { " " });
        let text = format!("\n{}", String::from_iter((0..600).map(word)));
        let splitter = Splitter::new(Vec::<Mention>::extractor(&Lister { most: 99 })).pieces(500, 100);
        let items = splitter.run(&text).await.complete().unwrap();
        assert_eq!(Vec::from_iter(items.iter().map(|item| &item.value.name)), names(&text));
        let mut pieces = Vec::from_iter(items.into_iter().map(|item| item.piece));
        pieces.dedup();
        let chars = |range| str::chars(&text[range]).count();
        assert!(pieces.iter().all(|piece| chars(piece.clone()) <= 500), "{pieces:?}");
        let starts_word = |at: usize| at == 0 || text[..at].ends_with(char::is_whitespace);
        assert!(pieces.iter().all(|piece| starts_word(piece.start)), "{pieces:?}");
        let mut overlaps = pieces.windows(2).map(|pair| chars(pair[1].start..pair[0].end));
        assert!(overlaps.all(|overlap| (35..=100).contains(&overlap)), "{pieces:?}");
    }
}

#[tokio::test]
async fn a_text_that_fits_is_one_piece_and_an_overlap_may_be_none() {
    let runs = async |text: &str, chars, overlap| {
        Splitter::new(Vec::<Mention>::extractor(&Lister { most: 99 }))
            .pieces(chars, overlap)
            .run(text)
            .await
            .stats
            .len()
    };
    assert_eq!([runs("a b c", 5, 2).await, runs("a b c d", 3, 0).await, runs("a b", 1, 9).await], [1, 2, 2]);
}

/// Lists the name once for each whole `phrase`, so not where a piece starts or ends inside one.
#[derive(Clone)]
struct Signatures {
    phrase: &'static str,
    name: &'static str,
}

#[async_trait]
impl Provider for Signatures {
    async fn complete(&self, request: &Request) -> Result<Response, Error> {
        let count = request.turns[0].text().to_lowercase().matches(self.phrase).count();
        Ok(Response::text(json!(vec![json!({"name": self.name}); count]).to_string()))
    }
}

#[tokio::test]
async fn a_repeat_stays_although_its_text_is_in_the_overlap_too() {
    let model = Signatures { phrase: "by ann", name: "Ann" };
    for (before, blank) in (150..210).flat_map(|before| [(before, 0), (before - 40, 80)]) {
        let (lead, gap) = ("w ".repeat(before) + &" ".repeat(blank), "w ".repeat(100));
        let text = format!("{lead}by Ann {gap}by ANN {gap}");
        let gathered = Splitter::new(Vec::<Mention>::extractor(&model)).pieces(500, 100).run(&text).await;
        assert_eq!(gathered.complete().unwrap().len(), 2, "{before} {blank}");
    }
}

#[tokio::test]
async fn a_byte_order_mark_is_no_piece() {
    let text = format!("\u{FEFF}\n\n{}", minutes(1000));
    let gathered = Splitter::new(Vec::<Mention>::extractor(&Lister { most: 99 })).pieces(500, 0).run(&text).await;
    assert_eq!(gathered.complete().unwrap().len(), 120);
}

#[tokio::test]
async fn a_repeat_stays_although_the_end_of_a_piece_cuts_it() {
    let model = Signatures { phrase: "approved by:\nann lee", name: "Ann Lee" };
    let (filler, record) = ("Nothing to note\n", "Approved by:\nAnn Lee\n");
    for (shift, between) in (0..12).flat_map(|shift| (0..5).map(move |between| (shift, between))) {
        let (edge, gap) = (filler.repeat(20), filler.repeat(between));
        let text = format!("{edge}{}{record}{gap}{record}{edge}", "ok\n".repeat(shift));
        let gathered = Splitter::new(Vec::<Mention>::extractor(&model)).pieces(500, 100).run(&text).await;
        assert_eq!(gathered.complete().unwrap().len(), 2, "{shift} {between}");
    }
}
