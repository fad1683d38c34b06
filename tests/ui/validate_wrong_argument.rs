use saidex::{Extract, Issue};

#[derive(Extract)]
struct Order {
    #[extract(validate = check)]
    item: String,
}

fn check(_: &u32) -> Result<(), Issue> {
    Ok(())
}

fn main() {}
