//! Whether the document names an enum's variant. An enum is often a judgement, so it need not.

use super::survey::Stop;
use crate::draft::{Draft, Form};
use crate::source::Context;

/// In a longer document, most words occur somewhere.
const MAX_SOURCE_BYTES: usize = 16 << 10;

/// The other variants of a larger enum are not looked for.
const MAX_RIVALS: usize = 32;

/// Whether the document has the name of the variant that was chosen, and whether it has another's.
pub(super) fn of(stop: &Stop<'_>, context: &Context) -> (bool, bool) {
    let choices = stop.place.choices();
    if choices.len() < 2 || context.source_bytes() > MAX_SOURCE_BYTES {
        return (false, false);
    }
    let chosen = if let Form::Text(name) = &stop.value.form { Some(&**name) } else { None };
    let is_named = |name: &str| context.states(&Draft::from(Form::Text(as_words(name))));
    let has_few = choices.len() <= MAX_RIVALS;
    let has_rival = has_few && choices.filter(|name| Some(*name) != chosen).any(is_named);
    (chosen.is_some_and(is_named), has_rival)
}

/// `coffee_shop` and `CoffeeShop` as two words.
fn as_words(name: &str) -> String {
    let mut words = String::new();
    for c in name.chars() {
        if c.is_uppercase() && words.ends_with(char::is_lowercase) {
            words.push(' ');
        }
        words.push(if c == '_' { ' ' } else { c });
    }
    words
}
