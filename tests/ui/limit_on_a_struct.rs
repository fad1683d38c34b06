use saidex::Extract;

#[derive(Extract)]
#[extract(len = 1..)]
struct Name(String);

fn main() {}
