use saidex::Extract;

#[derive(Extract)]
struct Order {
    #[extract(len = 3..3)]
    item: String,
}

fn main() {}
