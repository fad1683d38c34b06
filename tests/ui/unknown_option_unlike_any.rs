use saidex::Extract;

#[derive(Extract)]
struct Order {
    #[extract(zzz)]
    item: String,
}

fn main() {}
