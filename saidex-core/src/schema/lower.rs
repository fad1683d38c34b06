//! From a shape to a schema.

use std::any::TypeId;
use std::collections::HashMap;

use super::{Form, Literal, Object, Part, Property, Schema};
use crate::shape::{Field, Grounding, Limits, Matching, Named, Shape, Style, Tagging, Variant};

/// A longer list of literals is defined once, however often it is used.
const MAX_REPEATED_LITERALS: usize = 8;

impl Schema {
    pub(crate) fn of(shape: &'static Shape) -> Self {
        let mut lowering = Lowering::default();
        lowering.count_uses(shape);
        loop {
            // A definition may turn out to be used under `grounded` only after it has been written.
            let known = lowering.grounded_definitions.len();
            let schema = lowering.schema(shape);
            if lowering.grounded_definitions.len() == known {
                return schema;
            }
        }
    }
}

#[derive(Default)]
struct Lowering {
    uses: HashMap<TypeId, usize>,
    defined: Vec<&'static Named>,
    /// The types being written out, outermost first.
    open: Vec<TypeId>,
    flattening: Vec<TypeId>,
    /// What applies to the part being written, going by the fields written around it.
    grounding: Grounding,
    /// The same, except that a definition is grounded if any use of it is.
    strictest_grounding: Grounding,
    grounded_definitions: HashMap<TypeId, Grounding>,
}

impl Lowering {
    fn schema(&mut self, shape: &'static Shape) -> Schema {
        self.strictest_grounding = Grounding::OFF;
        let root = self.part(shape);
        let mut definitions: Vec<(String, Part)> = Vec::new();
        while let Some(&named) = self.defined.get(definitions.len()) {
            let name = unused_name(named.name, &definitions);
            self.strictest_grounding = self.grounded_definitions.get(&(named.id)()).copied().unwrap_or_default();
            definitions.push((name, self.inline(named)));
        }
        Schema { root, definitions }
    }

    fn count_uses(&mut self, shape: &'static Shape) {
        match shape {
            Shape::Option(inner) | Shape::List(inner) | Shape::Set(inner) | Shape::Array(inner, _) => {
                self.count_uses(inner());
            }
            Shape::Map(_, value) => self.count_uses(value()),
            Shape::Tuple(items) => items.iter().for_each(|item| self.count_uses(item())),
            Shape::Named(named) => {
                let uses = self.uses.entry((named.id)()).or_default();
                *uses += 1;
                if *uses == 1 {
                    let fields = named.variants.iter().flat_map(|variant| variant.fields);
                    fields.for_each(|field| self.count_uses((field.shape)()));
                }
            }
            _ => {}
        }
    }

    fn part(&mut self, shape: &'static Shape) -> Part {
        let mut list = |item: &'static Shape, unique| Form::List { item: Box::new(self.part(item)), unique };
        match shape {
            Shape::Any => Form::Any.into(),
            Shape::Null => Form::Null.into(),
            Shape::Bool => Form::Bool.into(),
            Shape::Integer(min, max) => Form::Integer(*min, *max).into(),
            Shape::Number => Form::Number.into(),
            Shape::Text(format) => {
                let Grounding { matching, only_flags, .. } = self.grounding;
                let is_grounded = !matches!(matching, Matching::Off | Matching::Exact) && !only_flags;
                Part { is_grounded, ..Form::Text(format).into() }
            }
            Shape::List(item) => list(item(), false).into(),
            Shape::Set(item) => list(item(), true).into(),
            Shape::Array(item, len) => {
                let limits = Limits { min_len: Some(*len), max_len: Some(*len), ..Limits::NONE };
                Part { limits, ..list(item(), false).into() }
            }
            Shape::Option(inner) => self.part(inner()).or_null(),
            Shape::Tuple(items) => {
                Form::Tuple { items: items.iter().map(|item| self.part(item())).collect(), required: items.len() }
                    .into()
            }
            Shape::Map(key, value) => {
                let key = if let Shape::Named(named) = key() { self.inline(named) } else { self.part(key()) };
                Form::Object(Object { entries: Some(Box::new((key, self.part(value())))), ..Object::default() }).into()
            }
            Shape::Named(named) => self.named(named),
        }
    }

    fn named(&mut self, named: &'static Named) -> Part {
        let id = (named.id)();
        let is_small = (named.is_literal() && named.variants.len() <= MAX_REPEATED_LITERALS)
            || named.body().is_some_and(|body| body.style == Style::Newtype);
        let is_shared = !is_small && self.uses.get(&id).is_some_and(|&uses| uses > 1);
        if !is_shared && !self.open.contains(&id) {
            return self.inline(named);
        }
        if self.strictest_grounding.matching != Matching::Off {
            self.grounded_definitions.insert(id, self.strictest_grounding);
        }
        let known = self.defined.iter().position(|defined| (defined.id)() == id);
        let index = known.unwrap_or_else(|| {
            self.defined.push(named);
            self.defined.len() - 1
        });
        Form::Ref(index).into()
    }

    fn inline(&mut self, named: &'static Named) -> Part {
        self.open.push((named.id)());
        let is_literal = |variant: &&Variant| {
            named.tagging == Tagging::External && !variant.untagged && variant.style == Style::Unit
        };
        let literals: Vec<_> = named.variants.iter().filter(is_literal).map(literal).collect();
        let mut alternatives = Vec::new();
        if !literals.is_empty() {
            alternatives.push(Form::Choice(literals).into());
        }
        for variant in named.variants.iter().filter(|variant| !is_literal(variant)) {
            let part = if variant.untagged { self.content(variant) } else { any_object(self.tagged(named, variant)) };
            alternatives.push(described(part, variant.docs));
        }
        self.open.pop();
        described(any_of(alternatives), named.docs)
    }

    /// What a variant holds, apart from its tag.
    fn content(&mut self, variant: &'static Variant) -> Part {
        match (variant.style, variant.fields) {
            (Style::Newtype, [field]) => self.field(variant, field),
            (Style::Unit | Style::Newtype, _) => Form::Null.into(),
            (Style::Tuple, fields) => {
                let items = fields.iter().map(|field| self.field(variant, field)).collect();
                Form::Tuple { items, required: variant.required_len() }.into()
            }
            (Style::Struct, _) => any_object(self.record(variant)),
        }
    }

    fn tagged(&mut self, named: &Named, variant: &'static Variant) -> Vec<Object> {
        let tag_object = |tag| {
            let name = Form::Choice(vec![Literal { name: variant.name, description: String::new() }]);
            Object { allow_unknown: variant.allow_unknown, ..Object::of(tag, name.into()) }
        };
        match named.tagging {
            Tagging::External => vec![Object::of(variant.name, self.content(variant))],
            Tagging::Internal(tag) => product(&[tag_object(tag)], &self.record(variant)),
            Tagging::Adjacent(tag, _) if variant.style == Style::Unit => vec![tag_object(tag)],
            Tagging::Adjacent(tag, key) => {
                let mut content = Object::of(key, self.content(variant));
                content.properties[0].required = !variant.inner().is_some_and(Shape::is_optional);
                product(&[tag_object(tag)], &[content])
            }
        }
    }

    /// Every object that a variant's fields can form: one, unless a union or an option is flattened.
    fn record(&mut self, variant: &'static Variant) -> Vec<Object> {
        let mut objects = vec![Object { allow_unknown: variant.allow_unknown, ..Object::default() }];
        for field in variant.fields {
            if field.flatten || variant.style == Style::Newtype {
                let outer = self.strictest_grounding;
                self.strictest_grounding = outer.within(variant, field);
                objects = product(&objects, &self.flattened((field.shape)()));
                self.strictest_grounding = outer;
            } else {
                let part = self.field(variant, field);
                let property = Property { name: field.name.into(), part, required: field.is_required() };
                objects.iter_mut().for_each(|object| object.properties.push(property.clone()));
            }
        }
        objects
    }

    fn flattened(&mut self, shape: &'static Shape) -> Vec<Object> {
        match shape {
            Shape::Option(inner) => [self.flattened(inner()), vec![Object::default()]].concat(),
            Shape::Any => self.flattened(&Shape::Map(|| &Shape::Text(&crate::shape::Format::PLAIN), || &Shape::Any)),
            Shape::Named(named) if !self.flattening.contains(&(named.id)()) => {
                self.flattening.push((named.id)());
                let mut objects = Vec::new();
                for variant in named.variants {
                    objects.extend(match (variant.untagged, variant.style) {
                        (true, Style::Tuple) => Vec::new(),
                        (true, _) => self.record(variant),
                        (false, _) => self.tagged(named, variant),
                    });
                }
                self.flattening.pop();
                objects
            }
            Shape::Map(..) => match self.part(shape).form {
                Form::Object(map) => vec![map],
                _ => Vec::new(),
            },
            _ => Vec::new(),
        }
    }

    fn field(&mut self, variant: &Variant, field: &'static Field) -> Part {
        // A field's value is a new object, in which the same type may be flattened again.
        let flattening = std::mem::take(&mut self.flattening);
        let outer = (self.grounding, self.strictest_grounding);
        (self.grounding, self.strictest_grounding) = (outer.0.within(variant, field), outer.1.within(variant, field));
        let mut part = described(self.part((field.shape)()), field.docs);
        part.must_be_stated = field.must_be_stated(self.strictest_grounding);
        (self.grounding, self.strictest_grounding) = outer;
        self.flattening = flattening;
        if !field.examples.is_empty() {
            part.examples = field.examples;
        }
        let limited = if let Form::Nullable(inner) = &mut part.form { inner } else { &mut part };
        let (own, inherited) = (field.limits, limited.limits);
        if own.range_in_words().is_some() {
            limited.limits = *own;
        }
        limited.limits.min_len = own.min_len.or(inherited.min_len);
        limited.limits.max_len = own.max_len.or(inherited.max_len);
        limited.limits.pattern = own.pattern.or(inherited.pattern);
        part
    }
}

fn literal(variant: &Variant) -> Literal {
    Literal { name: variant.name, description: paragraphs(variant.docs) }
}

fn any_of(alternatives: Vec<Part>) -> Part {
    match <[Part; 1]>::try_from(alternatives) {
        Ok([only]) => only,
        Err(alternatives) => Form::AnyOf(alternatives).into(),
    }
}

fn any_object(objects: Vec<Object>) -> Part {
    any_of(objects.into_iter().map(|object| Form::Object(object).into()).collect())
}

/// Each object of `left` joined with each of `right`.
fn product(left: &[Object], right: &[Object]) -> Vec<Object> {
    let join = |a: &Object, b: &Object| Object {
        properties: [&a.properties[..], &b.properties].concat(),
        entries: a.entries.clone().or_else(|| b.entries.clone()),
        allow_unknown: a.allow_unknown || b.allow_unknown,
    };
    left.iter().flat_map(|a| right.iter().map(move |b| join(a, b))).collect()
}

/// Puts `docs` before what the part's own type says.
fn described(mut part: Part, docs: &[&str]) -> Part {
    let own = paragraphs(docs);
    if part.description.is_empty() {
        part.description = own;
    } else if !own.is_empty() && own != part.description {
        part.description = format!("{own}\n{}", part.description);
    }
    part
}

/// A doc comment with each paragraph on one line. Code blocks are for people, and are left out.
fn paragraphs(docs: &[&str]) -> String {
    let mut text = String::new();
    let (mut in_code, mut separator) = (false, ' ');
    for line in docs.iter().flat_map(|doc| doc.split('\n')).map(str::trim) {
        if line.starts_with("```") {
            in_code = !in_code;
        } else if line.is_empty() {
            separator = '\n';
        } else if !in_code {
            text.extend((!text.is_empty()).then_some(separator));
            text.push_str(line);
            separator = ' ';
        }
    }
    text
}

/// `name` in characters that a `$ref` takes, numbered if another definition has it.
fn unused_name(name: &str, definitions: &[(String, Part)]) -> String {
    let stem = name.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
    let mut name = stem.clone();
    for number in 2.. {
        if definitions.iter().all(|(taken, _)| *taken != name) {
            break;
        }
        name = format!("{stem}{number}");
    }
    name
}
