use saidex::Extract;

#[derive(Extract)]
struct Order {
    #[extract(validate = check)]
    item: String,
}

fn check(_: &str) -> bool {
    true
}

fn main() {}
