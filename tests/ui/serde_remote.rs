use saidex::Extract;

#[derive(Extract)]
#[serde(remote = "std::time::Duration")]
struct Span {
    secs: u64,
}

fn main() {}
