use saidex::Extract;

#[derive(Extract)]
struct Order {
    #[extract(sanitize = str::len)]
    item: String,
}

fn main() {}
