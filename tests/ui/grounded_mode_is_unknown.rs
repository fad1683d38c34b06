#[derive(saidex::Extract)]
struct Receipt {
    #[extract(grounded(loose))]
    shop: String,
}

fn main() {}
