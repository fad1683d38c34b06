use saidex::Extract;

#[derive(Extract)]
#[serde(rename_all = "lowercase")]
enum Unit {
    Mw,
    MW,
}

fn main() {}
