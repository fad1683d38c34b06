struct Handle;

/// Closes.
#[saidex::tool]
fn close(_handle: Handle) {}

fn main() {}
