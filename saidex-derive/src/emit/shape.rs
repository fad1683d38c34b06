//! The constant that describes a type.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};

use super::{as_decode, located_at};
use crate::attr::{End, Grounded, Limits, Literal, Matching};
use crate::model::{Container, Field, Names, Style, Tagging, Variant};

pub fn shape(container: &Container<'_>) -> TokenStream {
    let Container { name, docs, .. } = container;
    let tagging = match &container.tagging {
        Tagging::Internal(tag) => quote!(Internal(#tag)),
        Tagging::Adjacent(tag, content) => quote!(Adjacent(#tag, #content)),
        Tagging::External => quote!(External),
    };
    let variants: Vec<_> = match &container.conversion {
        Some(conversion) => {
            let source = as_decode(&conversion.source);
            let grounding = container.options.grounded.as_ref().map(|grounded| grounding(grounded, true));
            let field = quote!(__saidex::Field { #grounding shape: #source::wire_shape, ..__saidex::Field::PLAIN });
            vec![quote!(style: __saidex::Style::Newtype, fields: &[#field], untagged: true,)]
        }
        None => container.variants.iter().map(|each| variant(container, each)).collect(),
    };
    let spellings = container.options.spellings.as_ref().map_or(quote!(__saidex::None), |hook| {
        let path = &hook.path;
        quote!(__saidex::Some(#path))
    });
    quote! {
        &__saidex::Shape::Named(&__saidex::Named {
            name: #name,
            docs: &[#(#docs),*],
            id: __saidex::TypeId::of::<Self>,
            tagging: __saidex::Tagging::#tagging,
            variants: &[#(__saidex::Variant { #variants ..__saidex::Variant::PLAIN }),*],
            spellings: #spellings,
        })
    }
}

fn variant(container: &Container<'_>, variant: &Variant<'_>) -> TokenStream {
    let style = match variant.style {
        Style::Unit => quote!(Unit),
        Style::Newtype => quote!(Newtype),
        Style::Tuple => quote!(Tuple),
        Style::Struct => quote!(Struct),
    };
    let fields = variant.read_fields().map(|each| field(container, variant, each));
    let described = described(Some(&variant.names), &variant.docs);
    let flags = [
        (variant.untagged, quote!(untagged)),
        (variant.other, quote!(other)),
        (variant.allow_unknown, quote!(allow_unknown)),
    ];
    let flags = flags.into_iter().filter_map(|(is_set, flag)| is_set.then_some(flag));
    quote!(#described style: __saidex::Style::#style, fields: &[#(#fields),*], #(#flags: true,)*)
}

fn field(container: &Container<'_>, variant: &Variant<'_>, field: &Field<'_>) -> TokenStream {
    let mut members =
        described((variant.style == Style::Struct && !field.flatten).then_some(&field.names), &field.docs);
    let serialised = &field.serialised_name;
    members.extend((*serialised != field.names.name.0).then(|| quote!(serialised_name: __saidex::Some(#serialised),)));
    let examples = &field.options.examples;
    members.extend((!examples.is_empty()).then(|| quote!(examples: &[#(#examples),*],)));
    members.extend(limits(&field.options.limits));
    let own = field.options.grounded.as_ref().map(|grounded| grounding(grounded, true));
    members
        .extend(own.or_else(|| Some(grounding(container.options.grounded.as_ref()?, variant.style == Style::Newtype))));
    members.extend(
        (!field.flatten && (field.default.is_some() || container.default.is_some()))
            .then(|| quote!(has_default: true,)),
    );
    members.extend(field.flatten.then(|| quote!(flatten: true,)));
    let wire = as_decode(field.wire());
    quote!(__saidex::Field { #members shape: #wire::wire_shape, ..__saidex::Field::PLAIN })
}

fn grounding(grounded: &Grounded, is_direct: bool) -> TokenStream {
    let matching = match grounded.matching {
        Matching::Off => quote!(Off),
        Matching::Exact => quote!(Exact),
        Matching::Normalised => quote!(Normalised),
        Matching::Fuzzy(percent) => quote!(Fuzzy(#percent)),
    };
    let only_flags = grounded.only_flags;
    let members = quote!(matching: __saidex::Matching::#matching, only_flags: #only_flags, is_direct: #is_direct);
    quote!(grounding: __saidex::Some(__saidex::Grounding { #members }),)
}

fn described(names: Option<&Names>, docs: &[syn::Expr]) -> TokenStream {
    let mut members = TokenStream::new();
    if let Some(Names { name: (name, _), aliases }) = names {
        let others = aliases.iter().map(|(alias, _)| alias);
        members.extend(quote!(name: #name,));
        members.extend((!aliases.is_empty()).then(|| quote!(aliases: &[#(#others),*],)));
    }
    members.extend((!docs.is_empty()).then(|| quote!(docs: &[#(#docs),*],)));
    members
}

fn limits(limits: &Limits) -> Option<TokenStream> {
    let span = located_at(limits.first_name()?);
    let mut members = TokenStream::new();
    if let Some((_, ends)) = &limits.len {
        members.extend(ends.lower.iter().map(|End { expr, .. }| quote!(min_len: __saidex::Some(#expr),)));
        members.extend(ends.upper.iter().map(|End { expr, is_included }| {
            let last = if *is_included { quote!(#expr) } else { quote!((#expr) - 1) };
            quote!(max_len: __saidex::Some(#last),)
        }));
    }
    if let Some((_, ends)) = &limits.range {
        members.extend(ends.lower.iter().map(bound).map(|bound| quote!(lower: #bound,)));
        members.extend(ends.upper.iter().map(bound).map(|bound| quote!(upper: #bound,)));
    }
    if let Some((_, pattern)) = &limits.pattern {
        members.extend(quote! {
            pattern: __saidex::Some(|| {
                static __PATTERN: __saidex::Pattern = __saidex::Pattern::new(#pattern);
                &__PATTERN
            }),
        });
    }
    Some(quote_spanned!(span=> limits: &__saidex::Limits { #members ..__saidex::Limits::NONE }.non_empty(),))
}

fn bound(end: &End) -> TokenStream {
    let expr = &end.expr;
    let number = match end.literal() {
        Some(Literal::Integer(integer)) => quote!(Integer(#integer)),
        Some(Literal::Float(float)) => quote!(from_casts(#float as __saidex::i128, #float)),
        None => quote!(from_casts((#expr) as __saidex::i128, (#expr) as __saidex::f64)),
    };
    let side = if end.is_included { quote!(Included) } else { quote!(Excluded) };
    quote!(__saidex::Bound::#side(__saidex::Number::#number))
}
