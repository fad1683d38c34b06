use saidex::Extract;

#[derive(Extract)]
struct Order {
    #[extract(min_length = 1)]
    item: String,
}

fn main() {}
