use saidex::Extract;

#[derive(Extract)]
struct Order {
    #[extract(trim)]
    item: bool,
}

fn main() {}
