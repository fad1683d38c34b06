use saidex::Extract;

#[derive(Extract)]
struct Order {
    #[extract(range = 1..5)]
    item: String,
}

fn main() {}
