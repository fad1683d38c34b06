use saidex::Extract;

#[derive(Extract)]
struct Order<'a> {
    item: &'a str,
}

fn main() {}
