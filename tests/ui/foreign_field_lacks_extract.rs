use saidex::Extract;

#[derive(Extract)]
struct Order {
    item: std::net::IpAddr,
}

fn main() {}
