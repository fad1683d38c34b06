use saidex::Extract;

#[derive(Extract)]
struct Order {
    #[extract(validate = "check")]
    item: String,
}

fn main() {}
