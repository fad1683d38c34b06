use saidex::Extract;

#[derive(Extract)]
struct Order {
    #[serde(skip)]
    #[extract(len = 1..)]
    item: String,
}

fn main() {}
