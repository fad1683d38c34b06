use saidex::Extract;

#[derive(Extract)]
struct Order {
    #[extract(example = 1 + 1)]
    item: u32,
}

fn main() {}
