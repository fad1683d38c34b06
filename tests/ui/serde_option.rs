use saidex::Extract;

#[derive(Extract)]
struct Order {
    #[extract(rename = "a")]
    item: String,
}

fn main() {}
