use saidex::Extract;

#[derive(Extract)]
struct Order {
    #[serde(flatten)]
    item: Vec<u8>,
}

fn main() {}
