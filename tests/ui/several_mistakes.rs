use saidex::Extract;

#[derive(Extract)]
struct Order {
    #[extract(lne = 1, trim = true, pattern)]
    item: String,
}

fn main() {}
