use saidex::Extract;

#[derive(Extract)]
struct Order {
    #[extract(patern = "a")]
    item: String,
}

fn main() {}
