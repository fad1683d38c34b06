//! From the model to code. Nothing here can fail.
//!
//! The output names the runtime `__saidex`, and prefixes its locals with `__`.

mod bounds;
mod checks;
mod decode;
mod partial;
mod shape;

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Data, DeriveInput, Ident, Path, Type};

use crate::model::{Container, Field, Style, Variant};

pub fn in_scope(krate: Option<Path>, input: &DeriveInput, items: &TokenStream) -> TokenStream {
    let krate = krate.map_or_else(|| quote!(::saidex), ToTokens::into_token_stream);
    // An `allow` that is not needed could collide with the user's `forbid`.
    let allow = has_deprecated_part(input).then(|| quote!(#[allow(deprecated)]));
    quote! {
        #allow
        const _: () = {
            use #krate::__private as __saidex;
            #items
        };
    }
}

fn has_deprecated_part(input: &DeriveInput) -> bool {
    let mut attributes: Vec<_> = input.attrs.iter().collect();
    match &input.data {
        Data::Struct(data) => attributes.extend(data.fields.iter().flat_map(|field| &field.attrs)),
        Data::Enum(data) => {
            attributes.extend(
                data.variants.iter().flat_map(|variant| {
                    variant.attrs.iter().chain(variant.fields.iter().flat_map(|field| &field.attrs))
                }),
            );
        }
        Data::Union(_) => {}
    }
    attributes.iter().any(|attribute| attribute.path().is_ident("deprecated"))
}

pub fn implementation(container: &Container<'_>) -> TokenStream {
    let (ident, generics) = (container.ident, bounds::generics(container));
    let (impl_generics, type_generics, where_clause) = generics.split_for_impl();
    let (shape, decode, check) = (shape::shape(container), decode::body(container), checks::body(container));
    let (companion, partial_items) = partial::items(container, &generics);
    let is_keyed = container.conversion.is_some()
        || !(container.is_literal()
            || container.variants.iter().all(|variant| variant.untagged && variant.style == Style::Tuple));
    let keyed = is_keyed.then(|| {
        quote! {
            #[automatically_derived]
            impl #impl_generics __saidex::Keyed for #ident #type_generics #where_clause {}
        }
    });
    let refusal = container.options.refusal.as_ref().map(|hook| {
        let path = &hook.path;
        quote_spanned!(located_at(path)=> fn refusal_value() -> __saidex::Option<Self> { __saidex::Some(#path()) })
    });
    quote! {
        #companion
        #keyed

        #[automatically_derived]
        impl #impl_generics __saidex::Decode for #ident #type_generics #where_clause {
            const SHAPE: &'static __saidex::Shape = #shape;

            fn decode_node(__node: __saidex::Node<'_>, __decoder: &mut __saidex::Decoder<'_>) -> __saidex::Decoded<Self> {
                #decode
            }

            fn check_value(&self, __findings: &mut __saidex::Findings<'_>) {
                #check
            }

            #refusal
            #partial_items
        }
    }
}

/// The errors, and enough of an implementation that using the type adds no more.
pub fn stub(input: &DeriveInput, errors: Option<TokenStream>) -> TokenStream {
    let ident = &input.ident;
    let mut generics = input.generics.clone();
    generics
        .make_where_clause()
        .predicates
        .push(syn::parse_quote!(for<'__a> Self: __saidex::Send + __saidex::Sync + 'static));
    let (impl_generics, type_generics, where_clause) = generics.split_for_impl();
    let partial_items = partial::withheld(&quote!(__formatter.write_str("")));
    quote! {
        #errors

        #[automatically_derived]
        impl #impl_generics __saidex::Keyed for #ident #type_generics #where_clause {}

        #[automatically_derived]
        impl #impl_generics __saidex::Decode for #ident #type_generics #where_clause {
            const SHAPE: &'static __saidex::Shape = &__saidex::Shape::Any;

            fn decode_node(_: __saidex::Node<'_>, _: &mut __saidex::Decoder<'_>) -> __saidex::Decoded<Self> {
                __saidex::Err(__saidex::Miss::Form)
            }

            #partial_items
        }
    }
}

/// A span that shows errors at `tokens`, and resolves names as the rest of our output does.
fn located_at(tokens: &impl Spanned) -> Span {
    Span::call_site().located_at(tokens.span())
}

/// `<ty as Decode>`. Every use has this one form, so that a type without the trait gives one error.
fn as_decode(ty: &Type) -> TokenStream {
    quote_spanned!(ty.span()=> <#ty as __saidex::Decode>)
}

/// `Option<<ty as Decode>::Partial>`, spanning just what `ty` spans, for the same reason.
fn partial_of(ty: &Type) -> TokenStream {
    let decode = as_decode(ty);
    let option = quote_spanned!(ty.span()=> __saidex::Option);
    quote_spanned!(end_of(ty)=> #option<#decode::Partial>)
}

fn end_of(ty: &Type) -> Span {
    ty.to_token_stream().into_iter().last().map_or(ty.span(), |token| token.span())
}

/// A name for a value, under which a trait that it lacks is reported at an option.
fn value_at(option: &Ident) -> Ident {
    Ident::new("__limited", option.span())
}

/// The local that holds the field which is read at this position.
fn binding(position: usize) -> Ident {
    format_ident!("__field{position}")
}

/// `Self` or `Self::Variant`, or the same under another type's name.
fn variant_path(owner: &impl ToTokens, variant: &Variant<'_>) -> TokenStream {
    let ident = variant.ident.iter();
    quote!(#owner #(::#ident)*)
}

/// The runtime's description of a variant, as a constant expression.
fn variant_shape(index: usize) -> TokenStream {
    quote!(const { &<Self as __saidex::Decode>::SHAPE.named().variants[#index] })
}

fn read_fields<'a>(variant: &'a Variant<'_>) -> impl Iterator<Item = (usize, &'a Field<'a>)> {
    variant.read_fields().enumerate()
}
