use saidex::Extract;

#[derive(Extract)]
#[serde(deny_unknown_fields)]
#[extract(allow_unknown)]
struct Order {}

fn main() {}
