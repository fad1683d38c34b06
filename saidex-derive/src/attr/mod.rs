//! Reads `#[extract(..)]`.

mod container;
mod field;
mod grounded;
mod hook;
mod limits;

pub use container::{ContainerOptions, VariantOptions};
pub use field::FieldOptions;
pub use grounded::{Grounded, Matching};
pub use hook::Hook;
pub use limits::{End, Limits, Literal};
use proc_macro2::TokenTree;
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream, Parser};
use syn::{Attribute, Expr, Ident, Meta, Token};

use crate::errors::{Errors, nearest};

/// Where options are written, and which are taken there.
struct Place {
    name: &'static str,
    options: &'static [&'static str],
}

const CONTAINER: Place = Place {
    name: "a struct or an enum",
    options: &["description", "invariant", "grounded", "spellings", "refusal", "allow_unknown", "bound", "crate"],
};
const VARIANT: Place = Place { name: "a variant", options: &["description", "allow_unknown"] };
const FIELD: Place = Place {
    name: "a field",
    options: &[
        "description",
        "example",
        "len",
        "range",
        "gt",
        "lt",
        "pattern",
        "trim",
        "sanitize",
        "validate",
        "grounded",
        "wire",
    ],
};

const REPEATABLE: &[&str] = &["invariant", "example", "validate"];

/// What other libraries call an option.
const SYNONYMS: &[(&[&str], &str)] = &[
    (&["length", "min_length", "max_length", "min_len", "max_len", "min_items", "max_items"], "len"),
    (&["min", "max", "minimum", "maximum", "ge", "le"], "range"),
    (&["regex"], "pattern"),
    (&["custom", "check"], "validate"),
];

const SERDE_OPTIONS: &[&str] =
    &["rename", "rename_all", "alias", "default", "skip", "flatten", "tag", "content", "untagged"];

/// Calls `read` for each option, with the input just after its name.
fn each_option(
    attributes: &[Attribute],
    place: &Place,
    errors: &mut Errors,
    mut read: impl FnMut(&Ident, ParseStream<'_>) -> syn::Result<()>,
) {
    let mut seen = Vec::new();
    for attribute in attributes.iter().filter(|attribute| attribute.path().is_ident("extract")) {
        let Meta::List(list) = &attribute.meta else {
            errors.at(&attribute.meta, "options go in parentheses: `#[extract(..)]`");
            continue;
        };
        let read_all = |input: ParseStream<'_>| {
            while !input.is_empty() {
                let option = input.call(Ident::parse_any).and_then(|name| {
                    place.admit(&name, &mut seen)?;
                    read(&name, input)?;
                    if input.is_empty() || input.peek(Token![,]) { Ok(()) } else { Err(input.error("expected `,`")) }
                });
                errors.take(option);
                // Going on from the next comma reports the other options' mistakes too.
                while !input.is_empty() && !matches!(input.parse()?, TokenTree::Punct(punct) if punct.as_char() == ',')
                {
                }
            }
            Ok(())
        };
        let outcome = read_all.parse2(list.tokens.clone());
        errors.take(outcome);
    }
}

impl Place {
    fn admit(&self, ident: &Ident, seen: &mut Vec<String>) -> syn::Result<()> {
        let name = ident.to_string();
        let fail = |message: String| Err(syn::Error::new(ident.span(), message));
        if self.options.contains(&&*name) {
            if seen.contains(&name) && !REPEATABLE.contains(&&*name) {
                return fail(format!("`{name}` is given twice: remove one"));
            }
            seen.push(name);
            return Ok(());
        }
        if let Some(home) = [CONTAINER, FIELD].iter().find(|other| other.options.contains(&&*name)) {
            return fail(format!("`{name}` belongs on {}, not on {}", home.name, self.name));
        }
        if SERDE_OPTIONS.contains(&&*name) {
            return fail(format!("`{name}` is read from serde's attribute: write `#[serde({name} ..)]`"));
        }
        let synonym = SYNONYMS.iter().find(|(others, own)| others.contains(&&*name) && self.options.contains(own));
        match synonym.map(|(_, own)| *own).or_else(|| nearest(&name, self.options.iter().copied())) {
            Some(known) => fail(format!("unknown option `{name}`: did you mean `{known}`?")),
            None => fail(format!("unknown option `{name}`: {} takes `{}`", self.name, self.options.join("`, `"))),
        }
    }
}

/// The value after `name =`. `sample` shows one.
fn value<T: Parse>(name: &Ident, input: ParseStream<'_>, sample: &str) -> syn::Result<T> {
    let remedy = format!("expected a value such as `{name} = {sample}`");
    if input.parse::<Option<Token![=]>>()?.is_none() || input.is_empty() || input.peek(Token![,]) {
        return Err(syn::Error::new(name.span(), remedy));
    }
    input.parse().map_err(|error| syn::Error::new(error.span(), remedy))
}

fn flag(name: &Ident, input: ParseStream<'_>) -> syn::Result<Ident> {
    if input.is_empty() || input.peek(Token![,]) {
        return Ok(name.clone());
    }
    Err(syn::Error::new(name.span(), format!("`{name}` takes no value: write it alone")))
}

fn description(name: &Ident, input: ParseStream<'_>) -> syn::Result<Expr> {
    value(name, input, "\"What this is\"")
}

/// The lines that describe an item to the model. They stay expressions, as one may be `include_str!`.
pub fn docs(attributes: &[Attribute], description: Option<&Expr>) -> Vec<Expr> {
    let comments = attributes.iter().filter_map(|attribute| match &attribute.meta {
        Meta::NameValue(doc) if doc.path.is_ident("doc") => Some(doc.value.clone()),
        _ => None,
    });
    description.map_or_else(|| comments.collect(), |description| vec![description.clone()])
}

fn error<T>(tokens: impl quote::ToTokens, message: impl std::fmt::Display) -> syn::Result<T> {
    Err(syn::Error::new_spanned(tokens, message))
}
