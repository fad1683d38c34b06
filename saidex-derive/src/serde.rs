//! Builds the model, with names, tags and defaults from `#[serde(..)]`. Only this module knows
//! `serde_derive_internals`.

use std::collections::BTreeSet;

use quote::format_ident;
use serde_derive_internals::attr::{Default as SerdeDefault, TagType};
use serde_derive_internals::name::{MultiName, Name};
use serde_derive_internals::{Ctxt, Derive, ast};
use syn::punctuated::Punctuated;
use syn::{Attribute, Data, DeriveInput, Meta, Token};

use crate::attr::{ContainerOptions, FieldOptions, VariantOptions, docs};
use crate::errors::Errors;
use crate::model::{Container, Conversion, Fallback, Field, Names, Style, Tagging, Variant};

const REFUSED: &[(&str, &str)] = &[
    ("remote", "put `#[serde(with = \"..\")]` and `#[extract(wire = ..)]` on the field that has the remote type"),
    ("field_identifier", "use a plain enum"),
    ("variant_identifier", "use a plain enum"),
    ("borrow", "an extracted value owns its data"),
];

/// The partial companion is another type, in which `Self` would change its meaning.
pub fn replace_self(input: &mut DeriveInput) {
    serde_derive_internals::replace_receiver(input);
}

pub fn read<'a>(input: &'a DeriveInput, options: ContainerOptions, errors: &mut Errors) -> Option<Container<'a>> {
    if let Data::Union(union) = &input.data {
        errors.at(union.union_token, "`Extract` cannot be derived for a union: use an enum");
        return None;
    }
    refuse_unsupported(&input.attrs, errors);
    let context = Ctxt::new();
    let parsed = ast::Container::from_ast(&context, input, Derive::Deserialize, &format_ident!("__private"));
    errors.take(context.check())?;
    let ast::Container { attrs, data, .. } = parsed?;
    if attrs.is_packed() {
        errors.at(&input.ident, "`Extract` cannot be derived for a packed struct, since checks borrow its fields");
    }
    if let Some(allow_unknown) = options.allow_unknown.as_ref().filter(|_| attrs.deny_unknown_fields()) {
        errors.at(allow_unknown, "`allow_unknown` contradicts `#[serde(deny_unknown_fields)]`: remove one");
    }
    let allow_unknown = options.allow_unknown.is_some();
    let untagged = matches!(attrs.tag(), TagType::None);
    let variants = match &data {
        ast::Data::Struct(style, fields) => {
            let fields = read_fields(fields, attrs.transparent(), errors);
            vec![Variant {
                ident: None,
                names: names(attrs.name(), &BTreeSet::new()),
                docs: Vec::new(),
                style: if attrs.transparent() { Style::Newtype } else { read_style(*style, &fields) },
                fields,
                untagged: !matches!(attrs.tag(), TagType::Internal { .. }),
                other: false,
                allow_unknown,
            }]
        }
        ast::Data::Enum(variants) => {
            let readable = variants.iter().filter(|variant| !variant.attrs.skip_deserializing());
            readable.map(|variant| read_variant(variant, untagged, allow_unknown, errors)).collect()
        }
    };
    let conversion =
        |source: Option<&syn::Type>, is_fallible| Some(Conversion { source: source?.clone(), is_fallible });
    Some(Container {
        ident: &input.ident,
        vis: &input.vis,
        generics: &input.generics,
        name: attrs.name().deserialize_name().value.clone(),
        docs: docs(&input.attrs, options.description.as_ref()),
        is_enum: matches!(data, ast::Data::Enum(_)),
        has_skipped_variants: matches!(&data, ast::Data::Enum(all) if all.len() > variants.len()),
        tagging: match attrs.tag() {
            TagType::External | TagType::None => Tagging::External,
            TagType::Internal { tag } => Tagging::Internal(tag.clone()),
            TagType::Adjacent { tag, content } => Tagging::Adjacent(tag.clone(), content.clone()),
        },
        variants,
        default: fallback(attrs.default()),
        conversion: conversion(attrs.type_from(), false).or(conversion(attrs.type_try_from(), true)),
        options,
    })
}

fn read_variant<'a>(
    variant: &ast::Variant<'a>,
    untagged: bool,
    allow_unknown: bool,
    errors: &mut Errors,
) -> Variant<'a> {
    let attributes = &variant.original.attrs;
    refuse_unsupported(attributes, errors);
    let options = VariantOptions::parse(attributes, errors);
    let mut fields = read_fields(&variant.fields, false, errors);
    match (variant.attrs.deserialize_with(), &mut fields[..]) {
        (None, _) => {}
        (Some(function), [only]) => only.deserialize_with = Some(function.clone()),
        (Some(function), _) => errors.at(
            function,
            "`Extract` supports `with` and `deserialize_with` on a variant only if it has one field: move it to the fields",
        ),
    }
    Variant {
        ident: Some(&variant.original.ident),
        names: names(variant.attrs.name(), variant.attrs.aliases()),
        docs: docs(attributes, options.description.as_ref()),
        style: read_style(variant.style, &fields),
        fields,
        untagged: untagged || variant.attrs.untagged(),
        other: variant.attrs.other(),
        allow_unknown: allow_unknown || options.allow_unknown,
    }
}

fn read_fields<'a>(fields: &[ast::Field<'a>], transparent: bool, errors: &mut Errors) -> Vec<Field<'a>> {
    let read = |field: &ast::Field<'a>| {
        let (attrs, attributes) = (&field.attrs, &field.original.attrs);
        refuse_unsupported(attributes, errors);
        let options = FieldOptions::parse(attributes, errors);
        Field {
            member: field.member.clone(),
            vis: &field.original.vis,
            ty: field.ty,
            names: names(attrs.name(), attrs.aliases()),
            serialised_name: attrs.name().serialize_name().value.clone(),
            docs: docs(attributes, options.description.as_ref()),
            skip: attrs.skip_deserializing() || (transparent && !attrs.transparent()),
            flatten: attrs.flatten(),
            default: fallback(attrs.default()),
            deserialize_with: attrs.deserialize_with().cloned(),
            options,
        }
    };
    fields.iter().map(read).collect()
}

fn read_style(style: ast::Style, fields: &[Field<'_>]) -> Style {
    match style {
        ast::Style::Struct => Style::Struct,
        ast::Style::Tuple => Style::Tuple,
        ast::Style::Newtype if fields.iter().any(|field| !field.skip) => Style::Newtype,
        ast::Style::Newtype | ast::Style::Unit => Style::Unit,
    }
}

fn names(name: &MultiName, aliases: &BTreeSet<Name>) -> Names {
    let name = name.deserialize_name();
    let located = |name: &Name| (name.value.clone(), name.span);
    Names { name: located(name), aliases: aliases.iter().filter(|alias| *alias != name).map(located).collect() }
}

fn fallback(default: &SerdeDefault) -> Option<Fallback> {
    match default {
        SerdeDefault::None => None,
        SerdeDefault::Default => Some(Fallback::Default),
        SerdeDefault::Path(function) => Some(Fallback::Function(function.clone())),
    }
}

fn refuse_unsupported(attributes: &[Attribute], errors: &mut Errors) {
    let lists = attributes.iter().filter(|attribute| attribute.path().is_ident("serde"));
    // What does not parse is for serde's own reader to report.
    for meta in
        lists.filter_map(|list| list.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated).ok()).flatten()
    {
        if let Some((name, remedy)) = REFUSED.iter().find(|(name, _)| meta.path().is_ident(name)) {
            errors.at(meta.path(), format!("`Extract` does not support `#[serde({name})]`: {remedy}"));
        }
    }
}
