use saidex::Extract;

#[derive(Extract)]
enum Never {}

fn main() {}
