use saidex::Extract;

#[derive(Extract)]
struct Order {
    #[extract(len = -1..)]
    item: String,
}

fn main() {}
