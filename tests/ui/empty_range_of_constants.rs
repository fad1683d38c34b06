use saidex::Extract;

#[derive(Extract)]
struct Order {
    #[extract(range = LOW..HIGH)]
    item: u32,
}

const LOW: u32 = 5;
const HIGH: u32 = 1;

fn main() {}
