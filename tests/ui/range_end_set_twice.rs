use saidex::Extract;

#[derive(Extract)]
struct Order {
    #[extract(range = 1..5, gt = 0)]
    item: u32,
}

fn main() {}
