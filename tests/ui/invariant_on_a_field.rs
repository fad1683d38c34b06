use saidex::Extract;

#[derive(Extract)]
struct Order {
    #[extract(invariant = check)]
    item: String,
}

fn main() {}
