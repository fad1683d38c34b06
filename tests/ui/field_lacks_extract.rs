use saidex::Extract;

#[derive(Extract)]
struct Order {
    item: Vec<Part>,
}

struct Part;

fn main() {}
