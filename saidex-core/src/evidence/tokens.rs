//! How likely the model found each value, from the probabilities of its tokens.

use std::ops::Range;

use crate::draft::{Draft, Form};
use crate::provider::Token;

/// A reply, and where each token stands in it.
pub(crate) struct Probabilities<'a> {
    /// The texts of all tokens. A server may also list those of reasoning or of a fence that it took out of the reply.
    text: String,
    reply_start: usize,
    tokens: &'a [Token],
    starts: Vec<usize>,
}

/// What may follow a value.
#[derive(Clone, Copy)]
enum Ending {
    Quote,
    /// Anything but more of the number.
    Number {
        has_fraction: bool,
    },
    /// Anything, and so its token does not count.
    Free,
}

impl<'a> Probabilities<'a> {
    /// None if the tokens do not spell the reply.
    pub fn new(tokens: &'a [Token], reply: &str) -> Option<Self> {
        let (mut text, mut starts) = (String::new(), Vec::with_capacity(tokens.len()));
        for token in tokens {
            starts.push(text.len());
            text.push_str(&token.text);
        }
        let reply_start = text.rfind(reply).filter(|_| !tokens.is_empty())?;
        Some(Self { text, reply_start, tokens, starts })
    }

    /// The probability of a leaf, of a list's length, or of opening an object where null might have stood.
    pub(super) fn of(&self, value: &Draft) -> Option<f32> {
        let range = self.range(value)?;
        let is_quoted = self.text[..range.start].ends_with('"');
        let opening = range.start..range.start + 1;
        Some(match &value.form {
            Form::Object(_) => self.of_text(opening, Ending::Free),
            Form::List(items) => {
                let item_ends =
                    items.iter().filter(|item| is_same_attempt(item, value)).filter_map(|item| self.range(item));
                let ends = [opening.end].into_iter().chain(item_ends.map(|range| range.end));
                self.of_text(opening, Ending::Free) * ends.map(|end| self.of_going_on(end)).product::<f32>()
            }
            _ if is_quoted => self.of_text(range.start - 1..range.end, Ending::Quote),
            Form::Number(number) => self.of_text(range, Ending::Number { has_fraction: number.contains('.') }),
            _ => self.of_text(range, Ending::Free),
        })
    }

    /// How likely null was in place of a value.
    pub(super) fn of_null(&self, value: &Draft) -> Option<f32> {
        let before = &self.text[..self.range(value)?.start];
        let start = before.strip_suffix('"').unwrap_or(before).trim_end_matches(' ').len();
        let others = self.tokens[self.token_at(start)].alternatives.iter();
        let nulls = others.filter(|(other, _)| other.trim_start_matches(['"', ':', ' ']).starts_with("null"));
        Some(nulls.map(|(_, probability)| probability).sum()).filter(|sum| (f32::MIN_POSITIVE..1.0).contains(sum))
    }

    /// The probability of an object's first key, which chooses the variant of a union that has no tag.
    pub(super) fn of_first_key(&self, object: &Draft) -> Option<f32> {
        let range = self.range(object)?;
        Some(self.of_text(range.start..range.start + self.text[range].find(':')?, Ending::Free))
    }

    fn range(&self, value: &Draft) -> Option<Range<usize>> {
        let range = &value.origin.as_ref()?.range;
        let range = self.reply_start + range.start..self.reply_start + range.end;
        self.text.get(range.clone()).map(|_| range)
    }

    /// Another token that spells the same value, in other pieces or another case, counts for it too.
    fn of_text(&self, value: Range<usize>, ending: Ending) -> f32 {
        // The choice between a number and null is made at the space before it.
        let start = self.text[..value.start].trim_end_matches(' ').len();
        let end = value.end + usize::from(!matches!(ending, Ending::Free));
        let of_token = |position: usize| {
            let rest = self.text.get(self.starts[position]..value.end).unwrap_or_default();
            self.probability(position, |other| continues_as(other, rest, ending))
        };
        (self.token_at(start)..=self.token_at(end.saturating_sub(1))).map(of_token).product()
    }

    /// The probability of closing a list, or of not closing it, after this byte.
    fn of_going_on(&self, end: usize) -> f32 {
        let rest = self.text.get(end..).unwrap_or_default();
        let rest = rest.strip_prefix('"').unwrap_or(rest).trim_start();
        let position = self.token_at(self.text.len() - rest.len());
        self.probability(position, |other| other.contains(']') == self.tokens[position].text.contains(']'))
    }

    fn probability(&self, position: usize, means_the_same: impl Fn(&str) -> bool) -> f32 {
        let token = &self.tokens[position];
        let others = token.alternatives.iter().filter(|(other, _)| means_the_same(other));
        let sum = token.probability + others.map(|(_, probability)| probability).sum::<f32>();
        if sum >= 0.0 { sum.min(1.0) } else { 0.0 }
    }

    fn token_at(&self, byte: usize) -> usize {
        self.starts.partition_point(|&start| start <= byte).saturating_sub(1)
    }
}

fn is_same_attempt(a: &Draft, b: &Draft) -> bool {
    a.origin.as_ref().map(|origin| origin.attempt) == b.origin.as_ref().map(|origin| origin.attempt)
}

/// Whether a token agrees with `rest`, which is the reply from that token's place to the end of the value.
fn continues_as(token: &str, rest: &str, ending: Ending) -> bool {
    let is_significant = |c: &char| !c.is_whitespace() && *c != ',';
    let mut rest = rest.chars().filter(is_significant).flat_map(char::to_lowercase).peekable();
    let mut token = token.chars().filter(is_significant).flat_map(char::to_lowercase).peekable();
    while token.peek().is_some() && token.peek() == rest.peek() {
        (_, _) = (token.next(), rest.next());
    }
    match ending {
        _ if rest.peek().is_some() => token.peek().is_none(),
        Ending::Quote => token.peek() == Some(&'"'),
        Ending::Number { has_fraction } => !token.any(|c| c.is_ascii_digit() && (c != '0' || !has_fraction)),
        Ending::Free => true,
    }
}
