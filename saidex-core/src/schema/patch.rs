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

    /// The innermost item of a list that `path` goes through. A tuple's element does not count,
    /// because the later ones would shift if it were removed.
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
    pub(super) fn alternatives<'a>(&'a self, mut parts: Vec<&'a Part>) -> Vec<&'a Form> {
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

    /// As much of `path` as a patch can ask for on its own.
    pub(crate) fn patch_site(&self, path: &Path) -> Path {
        self.part_at(path).0
    }

    /// Whether null is a value at this patch site.
    pub(crate) fn takes_null(&self, site: &Path) -> bool {
        self.part_at(site).1.takes_null()
    }

    /// The schema of an object that has each site's path as a key. A site that comes with a
    /// description may be null, whatever its type.
    pub(crate) fn of_sites<'a>(&self, sites: impl Iterator<Item = (&'a Path, Option<&'a str>)>) -> Self {
        let property = |(path, null_means): (&Path, Option<&str>)| {
            let mut part = self.part_at(path).1;
            if let Some(meaning) = null_means {
                part = part.or_null();
                part.description = format!("{}\n{meaning}", part.description).trim_start().into();
            }
            Property { name: path.to_string().into(), part, required: true }
        };
        let object = Object { properties: sites.map(property).collect(), ..Object::default() };
        let is_reference = |part: &Part| matches!(part.form, Form::Ref(_));
        let has_reference = object.properties.iter().any(|property| property.part.any(&is_reference));
        let definitions = if has_reference { self.definitions.clone() } else { Vec::new() };
        Self { root: Form::Object(object).into(), definitions }
    }
}

impl Form {
    pub(super) fn child(&self, segment: &Segment) -> Option<&Part> {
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
