use saidex::{Extract, Issue};

#[derive(Extract)]
struct Order {
    #[extract(validate = check)]
    item: String,
}

fn check(_: &str, _: &saidex::Context) -> Result<(), Issue> {
    Ok(())
}

fn main() {}
