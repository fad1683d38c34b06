use saidex::Extract;

#[derive(Extract)]
struct Part<T> {
    #[extract(lenght = 1..)]
    names: Vec<T>,
}

#[derive(Extract)]
struct Order {
    #[serde(flatten)]
    part: Part<String>,
}

pub fn read() -> bool {
    saidex::parse::<Order>("{}").is_ok()
}

fn main() {}
