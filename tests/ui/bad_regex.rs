use saidex::Extract;

#[derive(Extract)]
struct Order {
    #[extract(pattern = "[a-")]
    item: String,
}

fn main() {}
