//! The tools that several tests use.

/// Divides one number
/// by another.
#[saidex::tool]
pub fn divide(
    /// What is divided.
    #[extract(range = 0..)]
    dividend: i32,
    by: Option<i32>,
) -> Result<i32, &'static str> {
    dividend.checked_div(by.unwrap_or(1)).ok_or("cannot divide by zero")
}

/// Doubles a number.
#[saidex::tool]
pub fn double(number: u32) -> u32 {
    number * 2
}
