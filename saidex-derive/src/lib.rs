//! The `Extract` derive and `#[tool]`. Depend on `saidex`, which re-exports and documents them.

mod attr;
mod check;
mod emit;
mod errors;
mod model;
mod serde;
mod tool;

use proc_macro::TokenStream;
use syn::DeriveInput;

/// Implements `Extract` for a struct or an enum.
#[proc_macro_derive(Extract, attributes(extract, serde))]
pub fn derive_extract(input: TokenStream) -> TokenStream {
    expand(syn::parse_macro_input!(input)).into()
}

/// Makes a function a tool that a model can call.
#[proc_macro_attribute]
pub fn tool(arguments: TokenStream, item: TokenStream) -> TokenStream {
    tool::expand(arguments.into(), item.into()).into()
}

fn expand(mut input: DeriveInput) -> proc_macro2::TokenStream {
    serde::replace_self(&mut input);
    let mut errors = errors::Errors::default();
    let options = attr::ContainerOptions::parse(&input.attrs, &mut errors);
    let krate = options.krate.clone();
    let container = serde::read(&input, options, &mut errors);
    if let Some(container) = &container {
        check::check(container, &mut errors);
    }
    let items = match (container, errors.into_tokens()) {
        (Some(container), None) => emit::implementation(&container),
        (_, errors) => emit::stub(&input, errors),
    };
    emit::in_scope(krate, &input, &items)
}
