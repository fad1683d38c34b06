//! Replies that say how likely their tokens were.

use saidex::provider::{Response, Token};
use saidex::{FieldConfidence, Stats};

/// A reply in which each character is a sure token, apart from those between `«` and `»`, which make one unlikely token.
pub fn unsure_of(marked: &str) -> Response {
    let mut response = Response::text(marked.replace(['«', '»'], ""));
    for (position, part) in marked.split(['«', '»']).enumerate() {
        match position % 2 {
            0 => response.tokens.extend(part.chars().map(|c| Token::new(c, 1.0))),
            _ => response.tokens.push(Token::new(part, 0.1)),
        }
    }
    response
}

pub fn field(stats: &Stats, path: &str) -> FieldConfidence {
    stats.fields().into_iter().find(|field| field.path.to_string() == path).unwrap_or_else(|| panic!("no field {path}"))
}

/// The paths of the fields that need review, in the answer's order.
pub fn doubtful(stats: &Stats) -> Vec<String> {
    stats.fields().iter().filter(|field| field.needs_review).map(|field| field.path.to_string()).collect()
}
