//! What a grounded value claims to be in the source.

use jiff::civil::{DateTime, Time};

use super::Decoder;
use crate::check::Note;
use crate::draft::Form;
use crate::ground::{Claim, Sought};
use crate::shape::{Field, Matching, Shape, Spelling, Variant};
use crate::spelling::{Amount, date, number};
use crate::syntax::Node;

const YES: &[&str] = &["true", "yes", "ja", "oui", "✓", "✔", "☑", "x"];
const NO: &[&str] = &["false", "no", "nein", "non"];

impl Decoder<'_> {
    /// Takes up a field's own option, or else keeps the one from above.
    #[cold]
    pub(super) fn enter_grounded(&mut self, variant: &Variant, field: &Field) {
        let needs_source = field.grounding.is_some_and(|own| own.matching != Matching::Off);
        if !needs_source || self.findings.context_for("grounded").is_some() {
            (self.grounding, self.examples) = (self.grounding.within(variant, field), field.examples);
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
            Shape::Named(named) if let Some(spellings) = named.spellings => return self.respell(node, spellings),
            Shape::Named(named) => self.grounding.is_direct && named.is_literal(),
            _ => false,
        };
        if !is_leaf || node.kind().is_container() {
            return;
        }
        let matching = self.grounding.matching;
        let words = |text: &str| Sought::text(text, matching);
        let sought = match (self.draft_of(node, first_edit).form, shape) {
            (Form::Text(name), Shape::Named(named)) => {
                let variant = named.variants.iter().find(|variant| variant.name == name && !variant.other);
                variant.map_or(vec![words(node.text())], |variant| variant.names().map(words).collect())
            }
            (Form::Text(text), Shape::Text(format)) if format.layout.is_some() && self.claim_moment(&text, node) => {
                return;
            }
            (Form::Text(text), _) => {
                let is_string = matches!(shape, Shape::Text(format) if format.layout.is_none());
                let amount =
                    (number::is_json(&text) && !text.contains(['e', 'E'])).then(|| Amount::of(&text)).flatten();
                let by_value = match amount {
                    _ if is_string && matching == Matching::Exact => None,
                    // Clause "1.10" is not clause 1.1.
                    Some(amount) if is_string => {
                        (!text.contains('.') || !text.ends_with('0')).then_some(Sought::Label(amount))
                    }
                    // A decimal type is a number in all but its JSON, so the same digits as a text prove nothing.
                    Some(amount) => return self.note_claim(node, vec![Sought::Number(amount)]),
                    None => date::iso(&text).map(Sought::Date),
                };
                by_value.into_iter().chain([words(&text)]).collect()
            }
            (Form::Bool(value), Shape::Bool) => if value { YES } else { NO }.iter().copied().map(words).collect(),
            (Form::Number(number), _) => Amount::of(&number).map(Sought::Number).into_iter().collect(),
            _ => return,
        };
        self.note_claim(node, sought);
    }

    fn note_claim(&mut self, node: Node<'_>, sought: Vec<Sought>) {
        self.findings.notes.push(Note::Claim(Box::new(Claim::new(node.text(), sought, self.grounding))));
    }

    /// Makes the claim that a type's one field has just noted a claim to the type's own spellings.
    fn respell(&mut self, node: Node<'_>, spellings: fn(&str) -> Vec<Spelling>) {
        let claim = self.findings.notes.iter_mut().rev().find_map(|note| match note {
            Note::Claim(claim) => Some(claim),
            _ => None,
        });
        if let Some(claim) = claim.filter(|claim| {
            claim.path.is_root() && claim.written == node.text() && self.grounding.matching != Matching::Exact
        }) {
            claim.sought = spellings(node.text()).into_iter().map(Sought::Spelled).collect();
        }
    }

    /// Claims a date, a time, or each of a timestamp's. False if the text is none of them.
    fn claim_moment(&mut self, text: &str, node: Node<'_>) -> bool {
        let civil = text.split(['Z', 'z', '[']).next().and_then(|civil| civil.parse::<DateTime>().ok());
        // Midnight is how a model writes "no time given".
        let time = civil.map_or(text.parse().ok(), |civil| Some(civil.time()).filter(|&time| time != Time::midnight()));
        for sought in [civil.map(|civil| Sought::Date(civil.date())), time.map(Sought::Time)].into_iter().flatten() {
            self.note_claim(node, vec![sought]);
        }
        civil.is_some() || time.is_some()
    }
}
