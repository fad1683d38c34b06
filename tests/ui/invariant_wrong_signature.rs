use saidex::{Extract, Issue};

#[derive(Extract)]
#[extract(invariant = check)]
struct Stay {
    start: u32,
}

fn check(_: Stay) -> Result<(), Issue> {
    Ok(())
}

fn main() {}
