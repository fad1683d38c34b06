//! Which tokens a reply may go on with: those of its grammar, and of the source in a quotation.

use llguidance::toktrie::{SimpleVob, TokEnv};
use llguidance::{Matcher, ParserFactory};
use saidex_core::provider::Cause;
use saidex_core::{Context, Date, Error, ErrorKind};
use serde_json::Value;

use super::dates::{PrintedDates, SEPARATOR};
use super::grammar::{self, OPTIONAL, REQUIRED};
use super::quotation::Quotable;
use crate::Fallible;

/// What all grammars for one vocabulary share.
pub(super) struct Grammars {
    parsers: ParserFactory,
    /// The tokens that have one of the grammar's marks, which are never written.
    marks: SimpleVob,
}

pub(super) struct Constraint {
    matcher: Matcher,
    vocabulary: TokEnv,
    marks: SimpleVob,
    quotable: Quotable,
    dates: PrintedDates,
    /// What has been written since the last quotation mark that was not escaped.
    open_text: Vec<u8>,
}

impl Grammars {
    pub fn new(vocabulary: &TokEnv) -> Fallible<Self> {
        let mut parsers = ParserFactory::new_simple(vocabulary)?;
        // A long list of choices or dates makes a large automaton.
        let limits = parsers.quiet().limits_mut();
        (limits.initial_lexer_fuel, limits.step_lexer_fuel, limits.verbose_errors) = (50_000_000, 10_000_000, false);
        let trie = vocabulary.tok_trie();
        let mut marks = trie.alloc_token_set();
        let has_mark =
            |&id: &u32| trie.token(id).iter().any(|byte| matches!(*byte, b'\t' | SEPARATOR | REQUIRED | OPTIONAL));
        (0..trie.vocab_size() as u32).filter(has_mark).for_each(|id| marks.allow_token(id));
        Ok(Self { parsers, marks })
    }

    pub fn constraint(&self, schema: &Value, context: &Context) -> Result<Constraint, Error> {
        let (grammar, dates) = grammar::of(schema, context);
        let matcher = Matcher::new(self.parsers.create_parser(grammar));
        if let Some(cause) = matcher.get_error() {
            let message = format!("no grammar can be made of the schema: {}", cause.lines().next().unwrap_or_default());
            return Err(Error::new(ErrorKind::Unsupported, message).with_cause(Cause::Schema));
        }
        let (vocabulary, quotable) = (self.parsers.tok_env().clone(), Quotable::new(context.sources()));
        Ok(Constraint { matcher, vocabulary, marks: self.marks.clone(), quotable, dates, open_text: Vec::new() })
    }
}

impl Constraint {
    pub fn allowed(&mut self) -> Fallible<SimpleVob> {
        let (mut allowed, trie) = (self.matcher.compute_mask()?, self.vocabulary.tok_trie());
        let is_in_grounded_text = trie.token_id(b"\t").is_some_and(|tab| allowed.is_allowed(tab));
        let separator = trie.token_id(&[SEPARATOR]).filter(|&separator| allowed.is_allowed(separator));
        allowed.sub(&self.marks);
        // Nothing else can follow a printed date that is in none of the usual layouts.
        separator.filter(|_| allowed.is_zero()).into_iter().for_each(|separator| allowed.allow_token(separator));
        if is_in_grounded_text
            && let Some(quoting) = self.quotable.next_tokens(&self.open_text, trie)
            && !allowed.and_is_zero(&quoting)
        {
            allowed.and(&quoting);
        }
        Ok(allowed)
    }

    /// The tokens that must come next.
    pub fn forced(&mut self) -> Vec<u32> {
        self.matcher.compute_ff_tokens()
    }

    /// How many of these tokens the grammar would take.
    pub fn would_take(&mut self, tokens: &[u32]) -> Fallible<usize> {
        Ok(self.matcher.validate_tokens(tokens)?)
    }

    pub fn push(&mut self, token: u32) -> Fallible<()> {
        for &byte in self.vocabulary.tok_trie().token(token) {
            let is_escaped = || self.open_text.iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 1;
            if byte == b'"' && !is_escaped() { self.open_text.clear() } else { self.open_text.push(byte) }
        }
        Ok(self.matcher.consume_token(token)?)
    }

    /// If a grounded value that may be null comes next, whether the type needs it.
    pub fn next_is_required(&mut self) -> Option<bool> {
        let trie = self.vocabulary.tok_trie();
        // The space after the colon is left unforced where it can be a part of the value's first token.
        let space = trie.token_id(b" ").filter(|_| self.open_text.ends_with(b":") || self.open_text.ends_with(b","));
        let mut takes = |mark| {
            let tokens = Vec::from_iter(space.into_iter().chain([trie.token_id(&[mark])?]));
            (self.matcher.validate_tokens(&tokens).ok()? == tokens.len()).then_some(mark == REQUIRED)
        };
        takes(REQUIRED).or_else(|| takes(OPTIONAL))
    }

    /// The token to write in place of this one, if it would end a date that has been copied from the document.
    pub fn date_separator(&mut self, instead_of: u32) -> Option<u32> {
        let trie = self.vocabulary.tok_trie();
        let is_in_another_layout = !str::from_utf8(&self.open_text).is_ok_and(|text| text.parse::<Date>().is_ok());
        let separator = trie.token_id(&[SEPARATOR]).filter(|_| self.open_date().is_some() && is_in_another_layout)?;
        let ends_it = trie.token(instead_of).starts_with(b"\"") || trie.token(instead_of).starts_with(b" ");
        (ends_it && self.matcher.validate_tokens(&[separator]).ok()? == 1).then_some(separator)
    }

    /// How many bytes at the end of the reply may be a date that is being copied.
    pub fn open_date(&self) -> Option<usize> {
        Some(self.open_text.len()).filter(|&len| len > 0 && self.dates.has_prefix(&self.open_text))
    }

    /// Takes back the last tokens, which began a value.
    pub fn rewind(&mut self, tokens: usize) -> Fallible<()> {
        self.open_text.clear();
        Ok(self.matcher.rollback(tokens)?)
    }

    pub fn is_over(&self) -> bool {
        self.matcher.is_stopped() && !self.matcher.is_error()
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;
    use llguidance::toktrie::ApproximateTokEnv;
    use saidex_core::Extract;
    use saidex_core::testing::Scripted;
    use serde_json::json;

    use super::*;

    const RECEIPT: &str = "KEDAI \"MAJU\" C:\\\n12 Jalan Bunga,\r\n  Ipoh\nPerak 東京都\n25/03/2018";

    fn allows(document: &str, schema: &Value, reply: impl ToString) -> bool {
        let model = Scripted::new(["1"]);
        u8::extract(&model, document).now_or_never();
        let grammars = Grammars::new(&ApproximateTokEnv::single_byte_env()).unwrap();
        let (mut constraint, reply) =
            (grammars.constraint(schema, &model.requests()[0].context).unwrap(), reply.to_string());
        let mut takes =
            |byte| constraint.allowed().is_ok_and(|allowed| allowed.is_allowed(byte)) && constraint.push(byte).is_ok();
        reply.bytes().all(|byte| takes(byte.into())) && constraint.is_over()
    }

    #[test]
    fn a_text_that_starts_as_a_quotation_is_held_to_the_source() {
        let allows = |text: &str| allows(RECEIPT, &json!({"type": "string", "x-grounded": true}), json!(text));
        for text in ["KEDAI \"MAJU\" C:\\", "12 Jalan Bunga, Ipoh Perak", "12 Jalan Bunga, Ipoh, Perak", "京都"] {
            assert!(allows(text), "{text}");
        }
        for text in ["12 Jalan Bunga, Perak", "12 Jalan Bung", "Ipoh Perak ", ""] {
            assert!(!allows(text), "{text}");
        }
    }

    #[test]
    fn the_hold_ignores_letter_case() {
        let allows = |text: &str| {
            allows("NO 53, JALAN ÉCOLE 18,\nTAMAN DAYA", &json!({"type": "string", "x-grounded": true}), json!(text))
        };
        assert!(allows("No 53, Jalan école 18, Taman Daya"));
        assert!(!allows("No 53, Jalan école 18, Taman Jaya"));
    }

    #[test]
    fn the_hold_takes_other_spellings_of_a_letter() {
        let (source, schema) =
            ("in der Straße am \u{FB01}nance Cafe\u{301}", json!({"type": "string", "x-grounded": true}));
        assert!(allows(source, &schema, json!("IN DER STRASSE am finance Café")));
        assert!(!allows(source, &schema, json!("IN DER STRASE")));
        assert!(!allows(source, &schema, json!("in der Straße am Fnance")));
    }

    #[test]
    fn a_tab_is_never_written() {
        assert!(!allows(RECEIPT, &json!({"type": "string", "x-grounded": true}), "\"Ipoh\t"));
    }

    #[test]
    fn an_invented_text_is_left_for_grounding_to_reject() {
        for (document, text) in [(RECEIPT, "12 Main Street"), (RECEIPT, "N/A"), (RECEIPT, "2018-03-25"), ("?!", "a b")]
        {
            assert!(allows(document, &json!({"type": "string", "x-grounded": true}), json!(text)), "{text}");
        }
    }

    #[test]
    fn a_variant_with_a_quotation_leaves_the_others_open() {
        let variant = |mut properties: Value, tag: &str| {
            properties["kind"] = json!({"type": "string", "enum": [tag]});
            let keys: Value = properties.as_object().unwrap().keys().cloned().collect();
            json!({"type": "object", "properties": properties, "required": keys, "additionalProperties": false})
        };
        let quoting = variant(json!({"kind": null, "why": {"type": "string", "x-grounded": true}}), "bad");
        let schema = json!({"anyOf": [variant(json!({}), "good"), quoting, variant(json!({"kind": null, "why": {"type": "string"}}), "odd")]});
        for reply in
            [r#"{"kind": "good"}"#, r#"{"kind": "bad", "why": "Ipoh"}"#, r#"{"kind": "odd", "why": "12 Jalan Baru"}"#]
        {
            assert!(allows(RECEIPT, &schema, reply), "{reply}");
        }
        assert!(!allows(RECEIPT, &schema, r#"{"kind": "bad", "why": "12 Jalan Baru"}"#));
    }

    #[test]
    fn a_list_of_quotations_keeps_to_its_length() {
        for (least, most) in [(0, 0), (0, 1), (1, 1), (0, 2), (2, 2)] {
            let item = json!({"type": "string", "x-grounded": true});
            let schema = json!({"type": "array", "items": item, "minItems": least, "maxItems": most});
            for len in 0..4 {
                let reply = format!("[{}]", vec!["\"Ipoh\""; len].join(", "));
                assert_eq!(allows(RECEIPT, &schema, reply), (least..=most).contains(&len), "{schema} {len}");
            }
        }
    }

    #[test]
    fn a_grounded_date_may_be_null_or_one_that_the_document_lacks() {
        let date = json!({"type": "string", "format": "date", "x-grounded": true});
        let schema = json!({"anyOf": [date, {"type": "null"}], "x-required": true});
        for reply in [json!("2018-03-25"), json!("2018-03-26"), Value::Null] {
            assert!(allows(RECEIPT, &schema, &reply), "{reply}");
        }
        assert!(allows("Born 12 May 1875.", &schema, json!("1875-05-12")));
        assert!(!allows(RECEIPT, &schema, json!("2503-03-25")) && !allows(RECEIPT, &schema, char::from(REQUIRED)));
    }
}
