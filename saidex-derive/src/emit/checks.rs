//! The checks, which decoding and `validate` share. They expect `__findings` and `__value`.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};

use super::{as_decode, binding, located_at, read_fields, value_at, variant_path, variant_shape};
use crate::attr::Hook;
use crate::model::{Container, Field, Variant};

/// The body of `check_value`.
pub fn body(container: &Container<'_>) -> TokenStream {
    let variants = container.variants.iter().enumerate().filter(|_| container.conversion.is_none());
    let arms = variants
        .filter(|(_, each)| each.read_fields().next().is_some())
        .map(|(index, each)| variant(container, index, each));
    let invariants = invariants(container);
    quote! {
        #(#arms)*
        let __value = self;
        #invariants
    }
}

fn variant(container: &Container<'_>, index: usize, variant: &Variant<'_>) -> TokenStream {
    let (path, shape) = (variant_path(&quote!(Self), variant), variant_shape(index));
    let patterns = read_fields(variant).map(|(position, field)| {
        let (member, binding) = (&field.member, binding(position));
        quote!(#member: #binding)
    });
    let fields = read_fields(variant).map(|(position, field)| {
        let binding = binding(position);
        let ty = as_decode(field.ty);
        match (field.options.wire.is_some(), on_value(field, position)) {
            (false, None) => quote!(#ty::check_field(#binding, __variant, #position, __findings);),
            (is_foreign, checks) => {
                let inner = (!is_foreign).then(|| quote!(#ty::check_value(__value, __findings);));
                quote! {
                    let (__mark, __value) = (__findings.mark(), #binding);
                    #inner
                    #checks
                    __findings.within_field(__mark, __variant, #position);
                }
            }
        }
    });
    let (begin, end) = container
        .is_enum
        .then(|| {
            let named = quote!(<Self as __saidex::Decode>::SHAPE.named());
            (quote!(let __start = __findings.mark();), quote!(__findings.within_variant(__start, #named, #index);))
        })
        .unzip();
    quote! {
        if let #path { #(#patterns,)* .. } = self {
            let __variant = #shape;
            #begin
            #(#fields)*
            #end
        }
    }
}

/// The checks on a field's own type. Its validators see only a value within its limits.
pub fn on_value(field: &Field<'_>, position: usize) -> Option<TokenStream> {
    let validators = field.options.validators.iter().map(|hook| call(hook, &quote!(__findings.validated(__verdict);)));
    let limits = limits(field, position).filter(|_| field.options.wire.is_none());
    match limits {
        Some(limits) => Some(quote!(if #limits { #(#validators)* })),
        None => (!field.options.validators.is_empty()).then(|| validators.collect()),
    }
}

/// An expression that checks every limit, and says whether all hold.
pub fn limits(field: &Field<'_>, position: usize) -> Option<TokenStream> {
    let limits = &field.options.limits;
    limits.first_name()?;
    let names = [
        limits.len.as_ref().map(|(name, _)| (name, quote!(length))),
        limits.range.as_ref().map(|(name, _)| (name, quote!(range))),
        limits.pattern.as_ref().map(|(name, _)| (name, quote!(pattern))),
    ];
    let calls = names.into_iter().flatten().map(|(name, method)| {
        let value = value_at(name);
        quote!(({ let #value = __value; __findings.#method(#value, __variant.fields[#position].limits) }))
    });
    Some(quote!(#(#calls)&*))
}

pub fn invariants(container: &Container<'_>) -> TokenStream {
    let each = container.options.invariants.iter().map(|hook| {
        let fields = hook.on.iter().filter_map(|name| container.field_named(name)).filter(|field| !field.flatten);
        let names: Vec<_> = fields.map(|field| &field.names.name.0).collect();
        call(hook, &quote!(__findings.invariant(__verdict, &[#(#names),*]);))
    });
    each.collect()
}

/// Calls a hook, and then runs `take` with its `__verdict`.
fn call(hook: &Hook, take: &TokenStream) -> TokenStream {
    let (path, span) = (&hook.path, located_at(&hook.path));
    let context = hook.takes_context.then(|| quote_spanned!(span=> __context));
    let call =
        quote_spanned!(span=> let __verdict: __saidex::Result<(), __saidex::Issue> = #path(__value, #context); #take);
    if !hook.takes_context {
        return call;
    }
    let name = path.to_token_stream().to_string().replace(' ', "");
    quote!(if let __saidex::Some(__context) = __findings.context_for(#name) { #call })
}
