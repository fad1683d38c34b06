use saidex::Extract;

#[derive(Extract)]
struct Order {
    id: u32,
    #[serde(rename = "id")]
    number: u32,
}

fn main() {}
