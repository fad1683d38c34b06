use saidex::Extract;

#[derive(Extract)]
struct Order {
    #[extract(pattern = "a")]
    item: Vec<String>,
}

fn main() {}
