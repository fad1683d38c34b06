//! A schema as the short text that prompts show.

use serde_json::Value;

use super::{Form, Object, Part, Schema};

impl Schema {
    pub(crate) fn to_compact(&self) -> String {
        let mut writer = Writer { schema: self, out: String::new(), remark: String::new() };
        writer.line(&self.root, 0);
        for (name, part) in &self.definitions {
            writer.out.push_str(&format!("\n{name} = "));
            writer.line(part, 0);
        }
        writer.out
    }

    /// The top-level keys and nothing else.
    pub(crate) fn to_key_list(&self) -> String {
        fn keys<'a>(schema: &'a Schema, part: &'a Part, depth: usize, out: &mut Vec<&'a str>) {
            match &part.form {
                _ if depth == 0 => {}
                Form::Object(object) => out.extend(object.properties.iter().map(|property| &*property.name)),
                Form::List { item: inner, .. } | Form::Nullable(inner) => keys(schema, inner, depth - 1, out),
                Form::AnyOf(parts) => parts.iter().for_each(|part| keys(schema, part, depth - 1, out)),
                Form::Ref(index) => keys(schema, &schema.definitions[*index].1, depth - 1, out),
                _ => {}
            }
        }
        let mut all = Vec::new();
        keys(self, &self.root, 4, &mut all);
        let distinct = all.iter().enumerate().filter(|(at, key)| !all[..*at].contains(key));
        distinct.map(|(_, key)| *key).collect::<Vec<_>>().join(", ")
    }
}

struct Writer<'a> {
    schema: &'a Schema,
    out: String,
    /// What goes in a comment at the end of the current line.
    remark: String,
}

impl Writer<'_> {
    fn line(&mut self, part: &Part, depth: usize) {
        self.part(part, depth);
        self.flush_remark();
    }

    fn note(&mut self, remark: &str) {
        if !self.remark.is_empty() && !remark.is_empty() {
            self.remark.push_str(if self.remark.ends_with('.') { " " } else { "; " });
        }
        self.remark.push_str(remark);
    }

    fn flush_remark(&mut self) {
        if !self.remark.is_empty() {
            self.out.push_str(" // ");
            self.out.push_str(&std::mem::take(&mut self.remark));
        }
    }

    fn new_line(&mut self, depth: usize) {
        self.flush_remark();
        self.out.push('\n');
        self.out.push_str(&" ".repeat(depth));
    }

    fn part(&mut self, part: &Part, depth: usize) {
        self.note(&part.remark());
        self.form(&part.form, depth);
    }

    fn form(&mut self, form: &Form, depth: usize) {
        match form {
            Form::Choice(literals) => {
                let one_to_a_line = literals.iter().any(|literal| !literal.description.is_empty());
                for (position, literal) in literals.iter().enumerate() {
                    if one_to_a_line {
                        self.out.truncate(self.out.trim_end_matches(' ').len());
                        self.new_line(depth + 1);
                    }
                    self.out.push_str(if position > 0 || one_to_a_line { "|" } else { "" });
                    self.out.push_str(&Value::from(literal.name).to_string());
                    self.note(&literal.description.replace('\n', " "));
                }
            }
            Form::List { item, .. } => {
                self.out.push('[');
                self.part(item, depth);
                self.out.push(']');
            }
            Form::Tuple { items, .. } => {
                self.note(&format!("exactly {} items", items.len()));
                self.out.push('[');
                self.separated(items, ", ", depth);
                self.out.push(']');
            }
            Form::Object(object) => self.object(object, depth),
            Form::Nullable(inner) => {
                self.form(&inner.form, depth);
                self.out.push_str("|null");
            }
            Form::AnyOf(parts) => self.separated(parts, " | ", depth),
            Form::Ref(index) => self.out.push_str(&self.schema.definitions[*index].0),
            scalar => self.out.push_str(&scalar_name(scalar)),
        }
    }

    fn separated(&mut self, parts: &[Part], separator: &str, depth: usize) {
        for (position, part) in parts.iter().enumerate() {
            self.out.push_str(if position > 0 { separator } else { "" });
            self.part(part, depth);
        }
    }

    fn object(&mut self, object: &Object, depth: usize) {
        self.out.push('{');
        for property in &object.properties {
            self.new_line(depth + 1);
            let is_plain = !property.name.is_empty() && property.name.chars().all(|c| c.is_alphanumeric() || c == '_');
            let name = if is_plain { property.name.to_string() } else { Value::from(&*property.name).to_string() };
            // A colon would cost a token on every line.
            self.out.push_str(&format!("{name} "));
            self.part(&property.offered(), depth + 1);
        }
        if let Some((key, value)) = object.entries.as_deref() {
            self.new_line(depth + 1);
            self.out.push_str("[key ");
            self.part(key, depth + 1);
            self.out.push_str("] ");
            self.part(value, depth + 1);
        }
        self.new_line(depth);
        self.out.push('}');
    }
}

pub(super) fn scalar_name(form: &Form) -> String {
    match form {
        Form::Null => "null".into(),
        Form::Bool => "boolean".into(),
        Form::Integer(..) => "integer".into(),
        Form::Number => "number".into(),
        Form::Text(format) => match format.layout {
            Some(layout) => format!("{} ({layout})", format.name),
            None => format.name.into(),
        },
        _ => "any".into(),
    }
}
