use saidex::Extract;

#[derive(Extract)]
struct Order {
    #[extract(gt = 1.5, lt = 1.5)]
    item: f64,
}

fn main() {}
