//! The subset of JSON Schema that OpenAI's strict mode enforces.

use super::json::Audience;
use super::{Form, Part, Schema};
use crate::draft::Draft;

const MAX_DEPTH: usize = 10;
const MAX_PROPERTIES: usize = 5_000;
const MAX_LITERALS: usize = 1_000;
const MAX_NAME_CHARS: usize = 120_000;
/// An enum of more than this many values may spell them in only so many characters.
const LARGE_ENUM: (usize, usize) = (250, 15_000);

impl Schema {
    /// The schema in the keywords that providers take.
    pub(crate) fn to_provider_json(&self) -> Draft {
        self.render(Audience::Provider)
    }

    /// The same, with the grounded texts marked.
    pub(crate) fn to_marked_json(&self) -> Draft {
        self.render(Audience::Grammar)
    }

    /// What keeps strict mode from enforcing this schema, if anything does.
    pub(crate) fn strict_obstacle(&self) -> Option<&'static str> {
        let mut size = Size::default();
        let mut parts = std::iter::once(self.resolved_root()).chain(self.definitions.iter().map(|(_, part)| part));
        parts.try_for_each(|part| size.add(part, 1)).err()
    }
}

#[derive(Default)]
struct Size {
    properties: usize,
    literals: usize,
    name_chars: usize,
}

impl Size {
    fn add(&mut self, part: &Part, depth: usize) -> Result<(), &'static str> {
        match &part.form {
            Form::Any => return Err("a value of any type"),
            Form::Tuple { .. } => return Err("a tuple"),
            Form::Object(object) if object.entries.is_some() => return Err("a map"),
            Form::Object(_) | Form::List { .. } if depth > MAX_DEPTH => return Err("nesting this deep"),
            Form::Object(object) => {
                for property in &object.properties {
                    self.properties += 1;
                    self.name_chars += property.name.len();
                    self.add(&property.part, depth + 1)?;
                }
            }
            Form::Choice(literals) => {
                let chars: usize = literals.iter().map(|literal| literal.name.len()).sum();
                if literals.len() > LARGE_ENUM.0 && chars > LARGE_ENUM.1 {
                    return Err("an enum this large");
                }
                self.literals += literals.len();
                self.name_chars += chars;
            }
            Form::List { item, .. } => self.add(item, depth + 1)?,
            Form::Nullable(inner) => self.add(inner, depth)?,
            Form::AnyOf(parts) => parts.iter().try_for_each(|part| self.add(part, depth))?,
            _ => {}
        }
        let fits =
            self.properties <= MAX_PROPERTIES && self.literals <= MAX_LITERALS && self.name_chars <= MAX_NAME_CHARS;
        if fits { Ok(()) } else { Err("a schema this large") }
    }
}
