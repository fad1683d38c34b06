//! A schema as an XML template, and a value as the XML that the template asks for.

use super::compact::scalar_name;
use super::{Form, Part, Presence, Schema};
use crate::draft::{self, Draft};
use crate::shape::Shape;
use crate::spelling::name::is_no_text_in_markup;

/// The element that holds each member of a list.
pub(crate) const XML_ITEM: &str = "item";

impl Schema {
    /// Values are shown as `...`, which the reader refuses, so an echo of the template is no answer.
    pub(crate) fn to_xml_template(&self, root: &str) -> String {
        let mut template = Template { schema: self, out: String::new() };
        template.element(root, self.resolved_root(), 0);
        for (name, part) in &self.definitions {
            template.line(0, &format!("<!-- the content of a {name}: -->"));
            template.content(&part.form, 0);
        }
        template.out.trim_end().to_owned()
    }
}

struct Template<'a> {
    schema: &'a Schema,
    out: String,
}

impl Template<'_> {
    fn line(&mut self, depth: usize, text: &str) {
        self.out.push_str(&format!("{}{text}\n", " ".repeat(depth)));
    }

    fn element(&mut self, name: &str, part: &Part, depth: usize) {
        let (form, optional) = match &part.form {
            Form::Nullable(inner) if part.presence == Some(Presence::Required) => (&inner.form, "empty if not stated"),
            Form::Nullable(inner) => (&inner.form, "optional"),
            form => (form, ""),
        };
        let leaf = self.leaf(form);
        let notes = [optional.to_owned(), leaf.clone().unwrap_or_default(), part.remark()];
        let notes: Vec<_> = notes.into_iter().filter(|note| !note.is_empty()).collect();
        let comment =
            if notes.is_empty() { String::new() } else { format!(" <!-- {} -->", notes.join("; ").replace("--", "-")) };
        let (open, close) = tags(name);
        if leaf.is_some() {
            return self.line(depth, &format!("{open}...{close}{comment}"));
        }
        self.line(depth, &format!("{open}{comment}"));
        self.content(form, depth + 1);
        self.line(depth, &close);
    }

    /// What a form is called, if it needs no child elements to show it.
    fn leaf(&self, form: &Form) -> Option<String> {
        match form {
            Form::List { .. } | Form::Tuple { .. } | Form::Object(_) | Form::AnyOf(_) | Form::Nullable(_) => None,
            Form::Ref(index) => Some(format!("a {}", self.schema.definitions[*index].0)),
            Form::Bool => Some("true or false".into()),
            Form::Choice(literals) => {
                let names = literals.iter().map(|literal| match literal.description.replace('\n', " ") {
                    description if description.is_empty() => literal.name.to_owned(),
                    description => format!("{} ({description})", literal.name),
                });
                Some(names.collect::<Vec<_>>().join(" or "))
            }
            scalar => Some(scalar_name(scalar)),
        }
    }

    fn content(&mut self, form: &Form, depth: usize) {
        match form {
            Form::List { item, .. } => self.element(XML_ITEM, item, depth),
            Form::Tuple { items, .. } => items.iter().for_each(|item| self.element(XML_ITEM, item, depth)),
            Form::Nullable(inner) => self.content(&inner.form, depth),
            Form::Object(object) => {
                object.properties.iter().for_each(|property| self.element(&property.name, &property.offered(), depth));
                if let Some((key, value)) = object.entries.as_deref() {
                    let keys = self.leaf(&key.form).unwrap_or_default();
                    self.line(depth, &format!("<!-- one entry for each key: {keys} -->"));
                    self.element("...", value, depth);
                }
            }
            Form::AnyOf(parts) => {
                for (position, part) in parts.iter().enumerate() {
                    let word = if position == 0 { "either" } else { "or" };
                    self.line(depth, &format!("<!-- {word}: {} -->", part.remark().replace("--", "-")));
                    self.content(&part.form, depth);
                }
            }
            leaf => self.line(depth, &format!("... <!-- {} -->", self.leaf(leaf).unwrap_or_default())),
        }
    }
}

/// The tags for a key. One that is no XML name goes in an attribute.
fn tags(key: &str) -> (String, String) {
    let is_name = key.starts_with(|c: char| c.is_alphabetic() || c == '_')
        && key.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '-' | '.'));
    if is_name {
        (format!("<{key}>"), format!("</{key}>"))
    } else {
        (format!("<entry key=\"{}\">", escape(key).replace('"', "&quot;")), "</entry>".into())
    }
}

fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;")
}

pub(crate) fn write_xml(name: &str, value: &Draft, out: &mut String) {
    let (open, close) = tags(name);
    out.push_str(&open);
    match &value.form {
        draft::Form::Null => {}
        draft::Form::Text(text) if text.is_empty() || text.trim() != text || is_no_text_in_markup(text) => {
            out.extend(["<![CDATA[", &text.replace("]]>", "]]]]><![CDATA[>"), "]]>"]);
        }
        draft::Form::Text(text) => out.push_str(&escape(text)),
        draft::Form::List(items) => items.iter().for_each(|item| write_xml(XML_ITEM, item, out)),
        draft::Form::Object(entries) => {
            entries.iter().filter(|(_, value)| !value.is_null()).for_each(|(key, value)| write_xml(key, value, out));
        }
        _ => out.push_str(&value.to_string()),
    }
    out.push_str(&close);
}

/// The name of the root element that an XML reply is asked for.
pub(crate) fn xml_root(shape: &'static Shape) -> String {
    match shape {
        Shape::Named(named) if named.name.starts_with(char::is_alphabetic) => {
            named.name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
        }
        _ if shape.item().is_some() => "items".into(),
        _ => "value".into(),
    }
}
