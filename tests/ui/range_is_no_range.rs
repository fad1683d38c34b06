use saidex::Extract;

#[derive(Extract)]
struct Order {
    #[extract(range = 5)]
    item: u32,
}

fn main() {}
