//! Mistakes that only show in the model as a whole.

use syn::ext::IdentExt;
use syn::{Ident, Member};

use crate::errors::{Errors, nearest};
use crate::model::{Container, Field, Names, Style, Tagging};

pub fn check(container: &Container<'_>, errors: &mut Errors) {
    if let Some(lifetime) = container.generics.lifetimes().next() {
        errors.at(lifetime, "an extracted value owns its data: remove the lifetime, and use `String` for `&str`");
    }
    if container.variants.is_empty() && container.conversion.is_none() {
        errors.at(container.ident, "this enum has no variant that a reply could name: add one");
    }
    if let Some(grounded) =
        container.options.grounded.as_ref().filter(|_| container.is_literal() && container.conversion.is_none())
    {
        errors.at(&grounded.name, "this enum has no fields to ground: put `grounded` on the field that holds it");
    }
    let tagged = container.variants.iter().filter(|variant| !variant.untagged);
    distinct_names(tagged.map(|variant| &variant.names), "variants", errors);
    for variant in &container.variants {
        if variant.style == Style::Struct {
            distinct_names(
                variant.read_fields().filter(|field| !field.flatten).map(|field| &field.names),
                "fields",
                errors,
            );
        }
        variant.fields.iter().for_each(|field| check_field(container, field, errors));
    }
    container
        .options
        .invariants
        .iter()
        .flat_map(|invariant| &invariant.on)
        .for_each(|name| check_on(container, name, errors));
}

fn distinct_names<'a>(all: impl Iterator<Item = &'a Names>, plural: &str, errors: &mut Errors) {
    let mut seen = std::collections::HashSet::new();
    for (name, span) in all.flat_map(Names::all) {
        if !seen.insert(name) {
            let message = format!(
                "two {plural} have the wire name \"{name}\": give one another with `#[serde(rename = \"..\")]`"
            );
            errors.take::<()>(Err(syn::Error::new(*span, message)));
        }
    }
}

fn check_field(container: &Container<'_>, field: &Field<'_>, errors: &mut Errors) {
    let options = &field.options;
    match &options.first_active {
        Some(name) if container.conversion.is_some() => errors.at(
            name,
            format!("`{name}` would never run: with `from` or `try_from` the fields are not read. Put it on the source type, or use an invariant"),
        ),
        Some(name) if field.skip => errors.at(name, format!("`{name}` would never run: this field is not read from the reply")),
        _ => {}
    }
    if field.skip || container.conversion.is_some() {
        return;
    }
    if let (Some(function), None) = (&field.deserialize_with, &options.wire) {
        errors.at(function, "the model must be told what this function reads: add `#[extract(wire = String)]`, with the type as it is in the reply");
    }
    if field.flatten {
        if let Some(name) = options.limits.first_name().or(options.trim.as_ref()) {
            errors.at(name, format!("`{name}` does not apply to a flattened field: use `validate`"));
        }
        if let Some(wire) = &options.wire {
            errors.at(wire, "a flattened field cannot have a `wire` type: derive `Extract` for its own type");
        }
    }
}

fn check_on(container: &Container<'_>, name: &Ident, errors: &mut Errors) {
    let has_content_key =
        |variant: &crate::model::Variant<'_>| !variant.untagged && !matches!(container.tagging, Tagging::Internal(_));
    match container.field_named(name) {
        Some(_) if container.variants.iter().any(has_content_key) => {
            errors.at(name, "the fields of this enum are nested under their variant: place the issue with `Issue::at`");
        }
        Some(field) if field.skip => {
            errors.at(name, format!("`{name}` is not in the reply, so an issue cannot be reported there"))
        }
        Some(_) => {}
        None => {
            let fields = container.read_fields().filter_map(|field| match &field.member {
                Member::Named(ident) => Some(ident.unraw().to_string()),
                Member::Unnamed(_) => None,
            });
            let fields: Vec<_> = fields.collect();
            let remedy = match nearest(&name.to_string(), fields.iter().map(String::as_str)) {
                Some(field) => format!("did you mean `{field}`?"),
                None if fields.is_empty() => "remove `on(..)`".into(),
                None => format!("its fields are `{}`", fields.join("`, `")),
            };
            errors.at(name, format!("`{}` has no field `{name}`: {remedy}", container.ident));
        }
    }
}
