use saidex::Extract;

#[derive(Extract)]
#[extract(invariant(check, on(strat)))]
struct Stay {
    start: u32,
}

fn main() {}
