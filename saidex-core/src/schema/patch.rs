//! The schema of some places in a value.

use super::{Form, Object, Part, Property, Schema};
use crate::issue::{Path, Segment};

impl Schema {
    /// The part at `path`, or at the last step before a union, whose variant a patch may have to change.
    fn part_at(&self, path: &Path) -> (Path, Part) {
        let (mut part, mut depth) = (self.root.clone(), 0);
        while let Some(next) = path.segments().get(depth).and_then(|segment| self.step(&part, segment)) {
            (part, depth) = (next, depth + 1);
        }
        (path.prefix(depth), part)
    }

    fn step(&self, part: &Part, segment: &Segment) -> Option<Part> {
        match (&part.form, segment) {
            (Form::Nullable(inner), _) => self.step(inner, segment),
            (Form::Ref(_), _) => Some(self.resolved(part))
                .filter(|part| !matches!(part.form, Form::Ref(_) | Form::Nullable(_)))
                .and_then(|part| self.step(part, segment)),
            (Form::Object(object), Segment::Key(key)) => {
                object.properties.iter().find(|property| property.name == *key).map(Property::offered)
            }
            (form, _) => form.child(segment).cloned(),
        }
    }

    /// The innermost item of a list that `path` goes through. A tuple's is none: without it, the next would take its place.
    pub(crate) fn list_item(&self, path: &Path) -> Option<Path> {
        let (mut parts, mut innermost) = (vec![&self.root], None);
        for (depth, segment) in path.segments().iter().enumerate() {
            let forms = self.alternatives(std::mem::take(&mut parts));
            if matches!(segment, Segment::Index(_)) && !forms.iter().any(|form| matches!(form, Form::Tuple { .. })) {
                innermost = Some(depth + 1);
            }
            parts.extend(forms.into_iter().filter_map(|form| form.child(segment)));
        }
        innermost.map(|len| path.prefix(len))
    }

    /// Every form that a value of these parts can have, each once.
    fn alternatives<'a>(&'a self, mut parts: Vec<&'a Part>) -> Vec<&'a Form> {
        let mut forms: Vec<&Form> = Vec::new();
        while let Some(Part { form, .. }) = parts.pop() {
            if forms.iter().any(|seen| std::ptr::eq(*seen, form)) {
                continue;
            }
            forms.push(form);
            match form {
                Form::Nullable(inner) => parts.push(inner),
                Form::AnyOf(inner) => parts.extend(inner),
                Form::Ref(index) => parts.push(&self.definitions[*index].1),
                _ => {}
            }
        }
        forms
    }

    /// The places to ask for again so as to cover `paths`, and the schema of an object that has
    /// each place's path as a key. None if only the whole value covers them.
    pub(crate) fn patch<'p>(&self, paths: impl Iterator<Item = &'p Path>) -> Option<(Vec<Path>, Self)> {
        let mut places: Vec<(Path, Part)> = Vec::new();
        for (path, part) in paths.map(|path| self.part_at(path)) {
            if !places.iter().any(|(known, _)| path.starts_with(known)) {
                places.retain(|(known, _)| !known.starts_with(&path));
                places.push((path, part));
            }
        }
        let properties = places.iter().map(|(path, part)| Property {
            name: path.to_string().into(),
            part: part.clone(),
            required: true,
        });
        let object = Object { properties: properties.collect(), ..Object::default() };
        // Strict mode allows no quotes in a key.
        let is_usable = places.iter().all(|(path, _)| !path.is_root() && !path.to_string().contains('"'));
        let definitions = if object.properties.iter().any(|property| property.part.has_reference()) {
            self.definitions.clone()
        } else {
            Vec::new()
        };
        is_usable.then(|| {
            (
                places.into_iter().map(|(path, _)| path).collect(),
                Self { root: Form::Object(object).into(), definitions },
            )
        })
    }
}

impl Form {
    fn child(&self, segment: &Segment) -> Option<&Part> {
        match (self, segment) {
            (Self::Object(object), Segment::Key(key)) => {
                let property = object.properties.iter().find(|property| property.name == *key);
                property.map(|property| &property.part).or(object.entries.as_ref().map(|entries| &entries.1))
            }
            (Self::List { item, .. }, Segment::Index(_)) => Some(item),
            (Self::Tuple { items, .. }, Segment::Index(index)) => items.get(*index),
            _ => None,
        }
    }
}

impl Part {
    fn has_reference(&self) -> bool {
        match &self.form {
            Form::Ref(_) => true,
            Form::List { item: inner, .. } | Form::Nullable(inner) => inner.has_reference(),
            Form::Tuple { items: parts, .. } | Form::AnyOf(parts) => parts.iter().any(Self::has_reference),
            Form::Object(object) => object
                .properties
                .iter()
                .map(|property| &property.part)
                .chain(object.entries.iter().map(|entries| &entries.1))
                .any(Self::has_reference),
            _ => false,
        }
    }
}
