#[saidex::tool]
struct Search;

fn main() {}
