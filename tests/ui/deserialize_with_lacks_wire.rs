use saidex::Extract;

#[derive(Extract)]
struct Order {
    #[serde(deserialize_with = "read")]
    item: u32,
}

fn main() {}
