//! The body of `decode_node`.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};

use syn::spanned::Spanned;

use super::{as_decode, binding, checks, located_at, read_fields, value_at, variant_path, variant_shape};
use crate::model::{Container, Conversion, Fallback, Field, Style, Tagging, Variant};

pub fn body(container: &Container<'_>) -> TokenStream {
    let decoded = match (&container.conversion, &container.variants[..]) {
        (Some(conversion), _) => converted(conversion),
        (None, [only]) if only.untagged => variant(container, 0, only),
        (None, variants) => {
            let method =
                if variants.iter().any(|variant| variant.untagged) { quote!(untagged) } else { quote!(tagged) };
            let arms = variants.iter().enumerate().map(|(index, each)| {
                let built = variant(container, index, each);
                quote!(#index => { #built })
            });
            quote! {
                __decoder.#method(__node, <Self as __saidex::Decode>::SHAPE, |__index, __node, __decoder| match __index {
                    #(#arms)*
                    _ => __saidex::Err(__saidex::Miss::Form),
                })
            }
        }
    };
    if container.options.invariants.is_empty() {
        return decoded;
    }
    let invariants = checks::invariants(container);
    quote! {
        let __decoded: __saidex::Decoded<Self> = { #decoded };
        if let (__saidex::Ok(__value), __findings) = (&__decoded, &mut __decoder.findings) {
            #invariants
        }
        __decoded
    }
}

fn converted(conversion: &Conversion) -> TokenStream {
    let (source, decode, shape) = (&conversion.source, as_decode(&conversion.source), variant_shape(0));
    let convert = if conversion.is_fallible {
        quote_spanned!(located_at(source)=> <Self as __saidex::TryFrom<#source>>::try_from)
    } else {
        quote_spanned!(located_at(source)=> |__source| __saidex::Ok::<_, __saidex::Infallible>(<Self as __saidex::From<#source>>::from(__source)))
    };
    quote! {
        let __slot = __decoder.enter(#shape, 0, __node);
        let __source = #decode::decode_slot(&__slot, __decoder);
        __decoder.leave(&__slot);
        __decoder.converted(__source, &__slot, #convert)
    }
}

fn variant(container: &Container<'_>, index: usize, variant: &Variant<'_>) -> TokenStream {
    let (path, count) = (variant_path(&quote!(Self), variant), variant.read_fields().count());
    let shape = quote!(<Self as __saidex::Decode>::SHAPE);
    let shares = variant.read_fields().any(|field| field.flatten);
    let slots = quote!(let mut __nodes = [__node.absent(); #count];);
    let begin = match variant.style {
        Style::Unit => quote!(__decoder.unit(__node)?;),
        Style::Newtype => quote!(let __nodes = [__node];),
        Style::Tuple => quote!(#slots __decoder.tuple(__node, __variant.required_len(), &mut __nodes)?;),
        Style::Struct => {
            let share =
                shares.then(|| quote!(let __scope = __decoder.share(__node, #shape, __saidex::Some(__variant))?;));
            quote!(#slots #share __decoder.record(__node, #shape, __variant, &mut __nodes)?;)
        }
    };
    let end = shares.then(|| quote!(__decoder.unshare(__scope, __node, __variant.allow_unknown);));
    let describe =
        (variant.style != Style::Unit).then(|| variant_shape(index)).map(|shape| quote!(let __variant = #shape;));
    let defaults = container.default.as_ref().map(call).map(|default| quote!(let __defaults: Self = #default;));
    let beside_tag =
        variant.style == Style::Newtype && !variant.untagged && matches!(container.tagging, Tagging::Internal(_));
    let keyed = variant.read_fields().filter(|field| field.flatten || beside_tag).map(|field| {
        let ty = field.wire();
        let is_parameter = container
            .generics
            .type_params()
            .any(|param| quote!(#ty).into_iter().any(|token| param.ident == token.to_string()));
        (!is_parameter).then(|| quote_spanned!(ty.span()=> let () = <#ty as __saidex::Keyed>::IS_KEYED;))
    });
    let reads = read_fields(variant).map(|(position, each)| field(container, position, each));
    let read = read_fields(variant).map(|(position, field)| {
        let (member, binding) = (&field.member, binding(position));
        quote!(#member: #binding?)
    });
    let skipped = variant.fields.iter().filter(|field| field.skip).map(|field| {
        let (member, default) = (&field.member, default(container, field).unwrap_or_else(|| call(&Fallback::Default)));
        quote!(#member: #default)
    });
    quote! {
        #describe
        #(#keyed)*
        #begin
        #defaults
        #(#reads)*
        #end
        __saidex::Ok(#path { #(#read,)* #(#skipped,)* })
    }
}

fn field(container: &Container<'_>, position: usize, field: &Field<'_>) -> TokenStream {
    let (binding, wire, options) = (binding(position), as_decode(field.wire()), &field.options);
    let node = if field.flatten { quote!(__node) } else { quote!(__nodes[#position]) };
    let default = default(container, field).filter(|_| !field.flatten);
    if options.first_active.is_none() && default.is_none() {
        return quote!(let #binding = #wire::decode_field(__variant, #position, #node, __decoder););
    }
    let trim = options
        .trim
        .as_ref()
        .map(value_at)
        .map(|value| quote!(let #value = &mut *__value; __decoder.trim(#value, &__slot);));
    let mut read = quote!(#wire::decode_slot(&__slot, __decoder));
    if options.wire.is_some() {
        read = foreign(field, position, &read, trim.as_ref());
    }
    if let Some(default) = default {
        let checked =
            if options.wire.is_some() { quote!(__saidex::Ok(#default)) } else { quote!(__decoder.defaulted(#default)) };
        read = quote!(if __decoder.takes_default(&__slot) { #checked } else { #read });
    }
    let trim = trim.filter(|_| options.wire.is_none());
    let sanitize = options.sanitize.as_ref().map(|hook| {
        let path = &hook.path;
        let recheck = options.wire.is_none().then(|| quote!(__decoder.recheck(&*__value, &__slot);));
        let ty = field.ty;
        quote_spanned! {located_at(path)=>
            if __decoder.sanitizes() {
                let __clean: #ty = #path(&*__value);
                if __decoder.sanitized(__clean, __value, &__slot) { #recheck }
            }
        }
    });
    let checks = checks::on_value(field, position).map(in_findings);
    let ty = field.ty;
    quote! {
        let __slot = __decoder.enter(__variant, #position, #node);
        let mut #binding: __saidex::Decoded<#ty> = #read;
        if let __saidex::Ok(__value) = &mut #binding {
            #trim
            #sanitize
            #checks
        }
        __decoder.leave(&__slot);
    }
}

/// Reads and checks the wire type, then lets serde make the field's own type of it.
fn foreign(field: &Field<'_>, position: usize, read: &TokenStream, trim: Option<&TokenStream>) -> TokenStream {
    let limits = checks::limits(field, position).map(|limits| in_findings(quote!(let _ = #limits;)));
    let ty = field.ty;
    let deserialize = match &field.deserialize_with {
        Some(path) => {
            quote_spanned!(located_at(path)=> __decoder.deserialized_with(__wire, &__slot, |__json| #path(__json)))
        }
        None => quote_spanned!(located_at(ty)=> __decoder.deserialized::<_, #ty>(__wire, &__slot)),
    };
    quote! {{
        let mut __wire = #read;
        if let __saidex::Ok(__value) = &mut __wire {
            #trim
            #limits
        }
        #deserialize
    }}
}

fn in_findings(checks: TokenStream) -> TokenStream {
    quote! {
        let (__value, __findings) = (&*__value, &mut __decoder.findings);
        #checks
    }
}

fn default(container: &Container<'_>, field: &Field<'_>) -> Option<TokenStream> {
    let member = &field.member;
    match &field.default {
        Some(Fallback::Default) => Some(quote_spanned!(located_at(field.ty)=> __saidex::Default::default())),
        Some(function) => Some(call(function)),
        None => container.default.as_ref().map(|_| quote!(__defaults.#member)),
    }
}

fn call(fallback: &Fallback) -> TokenStream {
    match fallback {
        Fallback::Default => quote!(__saidex::Default::default()),
        Fallback::Function(path) => quote_spanned!(located_at(path)=> #path()),
    }
}
