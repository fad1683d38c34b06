//! Texts, numbers, booleans and dates, and the spellings that are converted to them.

use std::borrow::Cow;
use std::fmt::Display;
use std::str::FromStr;

use jiff::civil::Date;

use super::{Decoded, Decoder, Miss};
use crate::draft::{Edit, Form};
use crate::issue::{Issue, IssueKind, RepairKind};
use crate::source::Context;
use crate::spelling::name::{is_no_text_in_markup, is_placeholder};
use crate::spelling::{self, Locale, Unreadable, date, number};
use crate::syntax::{Kind, Node};

/// Unquoted, these are some language's literal as likely as they are text.
const LITERALS: &[&str] = &["null", "nil", "none", "undefined", "nan", "infinity", "-infinity", "true", "false"];

impl Decoder<'_> {
    #[inline]
    pub(super) fn text<'n>(&mut self, node: Node<'n>) -> Decoded<&'n str> {
        match node.kind() {
            Kind::Text if node.is_rewritten() => self.escaped_text(node),
            Kind::Text => Ok(node.text()),
            _ => self.unquoted_text(node),
        }
    }

    /// Models garble the escapes of accented letters, so that `\u00f6` becomes `\u0000f6`.
    #[inline(never)]
    fn escaped_text<'n>(&mut self, node: Node<'n>) -> Decoded<&'n str> {
        let is_control = |byte: &u8| matches!(byte, 0..=7 | 0x0B | 0x0E..=0x1F);
        let is_made_up = |context: &Context| {
            let control = node.text().bytes().find(is_control);
            control.is_some_and(|control| {
                !context.sources.iter().any(|source| source.text().contains(char::from(control)))
            })
        };
        if self.findings.context().is_some_and(is_made_up) {
            let message =
                "holds a control character that the document lacks: write each letter as it is, with no escape";
            return Err(self.fail(node, || Issue::of(IssueKind::Invalid, message)));
        }
        Ok(node.text())
    }

    #[inline(never)]
    fn unquoted_text<'n>(&mut self, node: Node<'n>) -> Decoded<&'n str> {
        let text = node.text();
        let is_text = match node.kind() {
            Kind::Key => true,
            Kind::Markup => !is_no_text_in_markup(text),
            _ if self.strict => false,
            Kind::Word => !is_placeholder(text) && !LITERALS.iter().any(|literal| literal.eq_ignore_ascii_case(text)),
            Kind::Number => {
                self.convert(node, RepairKind::Text, Edit::text(text));
                true
            }
            _ => false,
        };
        if is_text { Ok(text) } else { Err(Miss::Form) }
    }

    /// A text in the one form that `parse` takes.
    pub(super) fn parsed<T>(&mut self, node: Node<'_>, parse: impl FnOnce(&str) -> Option<T>) -> Decoded<T> {
        is_written(node).then(|| parse(node.text())).flatten().ok_or(Miss::Form)
    }

    /// Accepts the spelling that JSON would have, where XML or a key has only text.
    fn take_as_written(&mut self, node: Node<'_>, edit: Edit) {
        if node.kind() == Kind::Markup {
            self.edit(node, edit);
        }
    }

    pub(super) fn boolean(&mut self, node: Node<'_>) -> Decoded<bool> {
        match node.kind() {
            Kind::True => Ok(true),
            Kind::False => Ok(false),
            Kind::Markup | Kind::Key if matches!(node.text(), "true" | "false") => {
                let value = node.text() == "true";
                self.take_as_written(node, Edit::Value(Form::Bool(value)));
                Ok(value)
            }
            _ if self.strict || !(is_written(node) || node.kind() == Kind::Number) => Err(Miss::Form),
            _ => {
                let value = spelling::boolean(node.text()).ok_or(Miss::Form)?;
                self.convert(node, RepairKind::Boolean, Edit::Value(Form::Bool(value)));
                Ok(value)
            }
        }
    }

    /// The node as a JSON number. With `whole`, one without a point or an exponent.
    #[inline(never)]
    pub(super) fn number<'n>(&mut self, node: Node<'n>, whole: bool) -> Decoded<Cow<'n, str>> {
        let (kind, text) = (node.kind(), node.text());
        let is_json = kind == Kind::Number || (matches!(kind, Kind::Markup | Kind::Key) && number::is_json(text));
        // XML has no quotes to say whether `1.299` is the document's spelling or the one asked for.
        let is_doubtful = kind == Kind::Markup && self.locale.decimal_mark == Some(',');
        let locale = if is_json { Locale::new() } else { self.locale };
        if is_json && !(is_doubtful && number::read(text, locale).is_err()) && (!whole || is_plain_integer(text)) {
            self.take_as_written(node, Edit::Number);
            return Ok(text.into());
        }
        if self.strict || !(is_json || is_written(node)) || (kind == Kind::Word && is_unclear_word(text)) {
            return Err(Miss::Form);
        }
        let unsigned = text.strip_prefix('+').filter(|rest| kind == Kind::Word && number::is_json(rest));
        let read = unsigned
            .or((is_json && !is_doubtful).then_some(text))
            .map_or_else(|| number::read(text, locale), |json| Ok(json.into()));
        let mut json = self.readable(node, read, "its mark may be decimal or grouping: write a plain number")?;
        if whole {
            json = number::plain(&json).filter(|plain| is_plain_integer(plain)).ok_or(Miss::Form)?;
        }
        self.convert(node, RepairKind::Number, Edit::Value(Form::Number(json.clone())));
        Ok(json.into())
    }

    #[inline]
    pub(super) fn integer<T: FromStr + Display>(&mut self, node: Node<'_>, min: T, max: T) -> Decoded<T> {
        if node.kind() == Kind::Number
            && let Ok(integer) = node.text().parse()
        {
            return Ok(integer);
        }
        let expected = || Issue::expecting(IssueKind::Range, format!("a whole number from {min} to {max}"));
        self.number(node, true)?.parse().map_err(|_| self.fail(node, expected))
    }

    /// `exact_below` is where the type stops holding every whole number.
    #[inline]
    pub(super) fn float<T: FromStr + Display + Copy + Into<f64>>(
        &mut self,
        node: Node<'_>,
        exact_below: f64,
    ) -> Decoded<T> {
        let value = if node.kind() == Kind::Number {
            faithful(node.text(), exact_below)
        } else {
            faithful(&self.number(node, false)?, exact_below)
        };
        value.ok_or_else(|| self.inexact(node))
    }

    pub(super) fn inexact(&mut self, node: Node<'_>) -> Miss {
        self.fail(node, || Issue::of(IssueKind::Range, "the field's type cannot hold this number exactly"))
    }

    #[inline]
    pub(super) fn date(&mut self, node: Node<'_>) -> Decoded<Date> {
        if let Ok(date) = self.parsed(node, date::iso) {
            return Ok(date);
        }
        if self.strict || !(is_written(node) || node.kind() == Kind::Number) {
            return Err(Miss::Form);
        }
        let read = date::read(node.text(), self.locale);
        let date = self.readable(node, read, "its day and month may be either way round: write YYYY-MM-DD")?;
        self.convert(node, RepairKind::Date, Edit::text(&date.to_string()));
        Ok(date)
    }

    fn readable<T>(&mut self, node: Node<'_>, read: Result<T, Unreadable>, doubt: &'static str) -> Decoded<T> {
        read.map_err(|unreadable| match unreadable {
            Unreadable::Invalid => Miss::Form,
            Unreadable::Ambiguous => self.fail(node, || Issue::of(IssueKind::Ambiguous, doubt)),
        })
    }

    /// Reads the content of a unit struct or variant.
    pub fn unit(&mut self, node: Node<'_>) -> Decoded<()> {
        if self.on_tape.claims.is_shared(node) {
            return Ok(());
        }
        if self.is_null_markup(node) {
            self.edit(node, Edit::Value(Form::Null));
        } else if node.kind() != Kind::Null {
            return Err(Miss::Form);
        }
        Ok(())
    }
}

/// Whether the node is text of some sort.
pub(super) fn is_written(node: Node<'_>) -> bool {
    matches!(node.kind(), Kind::Text | Kind::Word | Kind::Markup | Kind::Key)
}

fn is_plain_integer(text: &str) -> bool {
    number::is_digits(text.strip_prefix('-').unwrap_or(text)) && text != "-0"
}

/// Unquoted, `010` may be octal or the tail of `1,010`, and `1 234` may be two numbers.
fn is_unclear_word(text: &str) -> bool {
    let is_digit = |byte: &u8| byte.is_ascii_digit();
    matches!(text.trim_start_matches(['-', '+']).as_bytes(), [b'0', next, ..] if is_digit(next))
        || text.as_bytes().windows(3).any(|three| three[1] == b' ' && is_digit(&three[0]) && is_digit(&three[2]))
}

/// The float that says what the JSON number `text` says, if there is one.
#[inline]
fn faithful<T: FromStr + Display + Copy + Into<f64>>(text: &str, exact_below: f64) -> Option<T> {
    let value: T = text.parse().ok()?;
    let size = value.into().abs();
    ((size > 0.0 && size < exact_below) || is_faithful_extreme(text, size, value)).then_some(value)
}

/// Whether a float that is zero or large still says what `text` said.
#[cold]
fn is_faithful_extreme(text: &str, size: f64, value: impl Display) -> bool {
    if size == 0.0 {
        return !text.trim_start_matches(['-', '0', '.']).starts_with(|c: char| c.is_ascii_digit());
    }
    let written = number::plain(text);
    // An exponent or a fraction marks a measurement, which may be rounded. A whole number may not.
    let is_whole = |plain: &String| !text.contains(['e', 'E']) && !plain.contains('.');
    size.is_finite()
        && written.filter(is_whole).is_none_or(|plain| plain == value.to_string() || plain == format!("{value:.0}"))
}
