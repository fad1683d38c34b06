use saidex::Extract;

#[derive(Extract)]
union Bits {
    number: u32,
}

fn main() {}
