/// Clears.
#[saidex::tool]
fn clear(text: &mut String) {
    text.clear();
}

fn main() {}
