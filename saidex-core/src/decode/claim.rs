//! What a grounded value claims to be in the source.

use jiff::civil::{DateTime, Time};

use super::Decoder;
use crate::check::Note;
use crate::draft::Form;
use crate::ground::Claim;
use crate::shape::{Grounding, Matching, Shape, Style, Variant};
use crate::spelling::{date, number};
use crate::syntax::Node;

const YES: &[&str] = &["true", "yes", "ja", "oui", "✓", "✔", "☑", "x"];
const NO: &[&str] = &["false", "no", "nein", "non"];

impl Decoder<'_> {
    /// Takes up a field's own option, or else keeps the one from above.
    #[cold]
    pub(super) fn enter_grounded(&mut self, variant: &Variant, own: Option<Grounding>) {
        match own {
            Some(own) if own.matching == Matching::Off || self.findings.context_for("grounded").is_some() => {
                self.grounding = own
            }
            _ => self.grounding.is_direct &= variant.style != Style::Struct,
        }
    }

    /// Notes the claim of a node that has been decoded, with the edits from `first_edit` on.
    #[cold]
    pub(super) fn claim(&mut self, node: Node<'_>, mut shape: &'static Shape, first_edit: usize) {
        while let Shape::Option(inner) = shape {
            shape = inner();
        }
        let is_leaf = match shape {
            Shape::Text(_) | Shape::Integer(..) | Shape::Number | Shape::Any => true,
            Shape::Bool => self.grounding.is_direct,
            Shape::Named(named) => self.grounding.is_direct && named.is_literal(),
            _ => false,
        };
        if !is_leaf || node.kind().is_container() {
            return;
        }
        let mut claim = Claim::new(node.text(), self.grounding);
        match (self.draft_of(node, first_edit).form, shape) {
            (Form::Text(name), Shape::Named(named)) => {
                let variant = named.variants.iter().find(|variant| variant.name == name && !variant.other);
                claim.texts =
                    variant.map_or(vec![node.text().into()], |variant| variant.names().map(str::to_owned).collect());
            }
            (Form::Text(text), Shape::Text(format)) if format.layout.is_some() && self.claim_moment(&text, node) => {
                return;
            }
            (Form::Text(text), Shape::Text(format))
                if format.layout.is_none() && self.grounding.matching == Matching::Exact =>
            {
                claim.texts = vec![text]
            }
            (Form::Text(text), _) => {
                // Clause "1.10" is not clause 1.1.
                let is_label = matches!(shape, Shape::Text(format) if format.layout.is_none())
                    && text.contains('.')
                    && text.ends_with('0');
                let is_plain_number = number::is_json(&text) && !text.contains(['e', 'E']) && !is_label;
                claim.number = is_plain_number.then(|| number::plain(&text)).flatten();
                (claim.date, claim.texts) = (date::iso(&text), vec![text]);
            }
            (Form::Bool(value), Shape::Bool) => {
                claim.texts = if value { YES } else { NO }.iter().map(|&word| word.into()).collect()
            }
            (Form::Number(number), _) => claim.number = number::plain(&number),
            _ => return,
        }
        self.findings.notes.push(Note::Claim(Box::new(claim)));
    }

    /// Claims a date, a time, or each of a timestamp's. False if the text is none of them.
    fn claim_moment(&mut self, text: &str, node: Node<'_>) -> bool {
        let civil = text.split(['Z', 'z', '[']).next().and_then(|civil| civil.parse::<DateTime>().ok());
        // Midnight is how a model writes "no time given".
        let time = civil.map_or(text.parse().ok(), |civil| Some(civil.time()).filter(|&time| time != Time::midnight()));
        let claim = || Claim::new(node.text(), self.grounding);
        let claims = [
            civil.map(|civil| Claim { date: Some(civil.date()), ..claim() }),
            time.map(|time| Claim { time: Some(time), ..claim() }),
        ];
        self.findings.notes.extend(claims.into_iter().flatten().map(|claim| Note::Claim(Box::new(claim))));
        civil.is_some() || time.is_some()
    }
}
