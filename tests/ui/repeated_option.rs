use saidex::Extract;

#[derive(Extract)]
struct Order {
    #[extract(trim, trim)]
    item: String,
}

fn main() {}
