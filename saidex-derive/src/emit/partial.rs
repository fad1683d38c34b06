//! The companion type that a reply streams into.
//!
//! It is declared in our anonymous scope and reached as `Partial<T>`, so it takes no name in the
//! user's module.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Generics, Ident, Index, Member};

use super::{as_decode, end_of, partial_of, read_fields, variant_path, variant_shape};
use crate::model::{Container, Field, Style, Variant};

/// The companion's own items, and those that go in the implementation of `Decode`.
pub fn items(container: &Container<'_>, generics: &Generics) -> (TokenStream, TokenStream) {
    let is_undecided_until_whole = container.is_enum && container.variants.iter().any(|variant| variant.untagged);
    if container.conversion.is_some() || is_undecided_until_whole {
        let name = format!("{}(..)", container.ident.unraw());
        return (TokenStream::new(), withheld(&quote!(__formatter.write_str(#name))));
    }
    if container.is_literal() {
        return (TokenStream::new(), literal(container));
    }
    let companion = Companion::new(container, generics);
    (companion.declaration(), companion.decode_items())
}

/// For a type that is shown only once it is complete.
pub fn withheld(show: &TokenStream) -> TokenStream {
    quote! {
        type Partial = Self;

        fn preview_node(__slot: &mut __saidex::Option<Self>, __node: __saidex::Node<'_>, __previewer: &mut __saidex::Previewer) {
            __previewer.whole(__slot, __node);
        }

        fn show_partial(__partial: &Self, __formatter: &mut __saidex::fmt::Formatter<'_>) -> __saidex::fmt::Result {
            #show
        }
    }
}

fn literal(container: &Container<'_>) -> TokenStream {
    let withheld =
        withheld(&quote!(__formatter.write_str(&<Self as __saidex::Decode>::as_key(__partial).unwrap_or_default())));
    let arms = container.variants.iter().map(|variant| {
        let (path, name) = (variant_path(&quote!(Self), variant), &variant.names.name.0);
        quote!(#path { .. } => #name)
    });
    quote! {
        #withheld

        fn as_key(&self) -> __saidex::Option<__saidex::String> {
            __saidex::Some(__saidex::From::from(match self { #(#arms,)* _ => "" }))
        }
    }
}

fn binding(position: usize, field: &Field<'_>) -> TokenStream {
    format_ident!("__field{position}", span = end_of(field.wire())).into_token_stream()
}

struct Companion<'a> {
    container: &'a Container<'a>,
    generics: &'a Generics,
    ident: Ident,
    /// Holds the type parameters that only skipped fields use. A struct always ends with it, or
    /// a last field that lacks `Extract` would be reported a second time, for its size.
    marker: Option<TokenStream>,
}

impl<'a> Companion<'a> {
    fn new(container: &'a Container<'a>, generics: &'a Generics) -> Self {
        let params: Vec<_> = generics.type_params().map(|param| &param.ident).collect();
        let hides_fields = container.has_skipped_variants
            || container
                .variants
                .iter()
                .flat_map(|variant| &variant.fields)
                .any(|field| field.skip || field.options.wire.is_some());
        let marker = (!container.is_enum || (hides_fields && !params.is_empty()))
            .then(|| quote!(__saidex::PhantomData<fn(#(&#params),*)>));
        Self { container, generics, ident: format_ident!("__Partial{}", container.ident.unraw()), marker }
    }

    fn is_tuple(variant: &Variant<'_>) -> bool {
        variant.fields.iter().any(|field| matches!(field.member, Member::Unnamed(_)))
    }

    /// `member: value` for each field. A tuple's are numbered again, without the skipped ones.
    ///
    /// Each spans the field's type, which the compiler then blames if it lacks `Extract`.
    fn members(variant: &Variant<'_>, value: impl Fn(usize, &Field<'_>) -> TokenStream) -> Vec<TokenStream> {
        let member = |(position, field): (usize, &Field<'_>)| {
            let (mut member, value) = (field.member.clone(), value(position, field));
            match &mut member {
                Member::Named(ident) => ident.set_span(field.wire().span()),
                Member::Unnamed(index) => *index = Index { index: position as u32, span: field.wire().span() },
            }
            quote!(#member: #value)
        };
        read_fields(variant).map(member).collect()
    }

    fn fields(&self, variant: &Variant<'_>) -> TokenStream {
        let fields = variant.read_fields().map(|field| {
            let (vis, wire) = (field.vis, partial_of(field.wire()));
            let name = if let Member::Named(ident) = &field.member { Some(quote!(#ident:)) } else { None };
            quote!(#vis #name #wire)
        });
        let marker = self.marker.iter().filter(|_| !self.container.is_enum);
        match (Self::is_tuple(variant), variant.style) {
            (true, _) => quote!((#(#fields,)* #(#marker)*)),
            (false, Style::Unit) if self.container.is_enum => TokenStream::new(),
            (false, _) => quote!({ #(#fields,)* #(__marker: #marker)* }),
        }
    }

    fn declaration(&self) -> TokenStream {
        let Self { container, generics, ident, .. } = self;
        let (vis, (impl_generics, type_generics, where_clause)) = (container.vis, generics.split_for_impl());
        let body = match &container.variants[..] {
            [only] if !container.is_enum => {
                let fields = self.fields(only);
                let rest =
                    if Self::is_tuple(only) { quote!(#fields #where_clause;) } else { quote!(#where_clause #fields) };
                quote!(struct #ident #generics #rest)
            }
            variants => {
                let (names, fields) =
                    (variants.iter().map(|variant| variant.ident), variants.iter().map(|variant| self.fields(variant)));
                let marker = self.marker.iter();
                quote!(enum #ident #generics #where_clause { #(#names #fields,)* #(__Marker(__saidex::Infallible, #marker))* })
            }
        };
        let arms = container.variants.iter().map(|variant| self.debug_arm(variant));
        quote! {
            #[doc(hidden)]
            #vis #body

            #[automatically_derived]
            impl #impl_generics __saidex::fmt::Debug for #ident #type_generics #where_clause {
                fn fmt(&self, __formatter: &mut __saidex::fmt::Formatter<'_>) -> __saidex::fmt::Result {
                    match self { #(#arms)* _ => __saidex::Ok(()) }
                }
            }
        }
    }

    fn pattern(&self, variant: &Variant<'_>) -> TokenStream {
        let (path, members) = (variant_path(&self.ident, variant), Self::members(variant, binding));
        quote!(#path { #(#members,)* .. })
    }

    fn debug_arm(&self, variant: &Variant<'_>) -> TokenStream {
        let (pattern, name) =
            (self.pattern(variant), variant.ident.unwrap_or(self.container.ident).unraw().to_string());
        let fields = read_fields(variant).map(|(position, field)| {
            let (binding, wire) = (binding(position, field), as_decode(field.wire()));
            let label = if let Member::Named(ident) = &field.member { Some(ident.unraw().to_string()) } else { None }
                .into_iter();
            quote!(.field(#(#label,)* &__saidex::DebugPartial(#binding.as_ref(), #wire::show_partial)))
        });
        let start = if Self::is_tuple(variant) { quote!(debug_tuple) } else { quote!(debug_struct) };
        quote!(#pattern => __formatter.#start(#name) #(#fields)* .finish(),)
    }

    fn empty(&self, variant: &Variant<'_>) -> TokenStream {
        let path = variant_path(&self.ident, variant);
        let members = Self::members(variant, |_, field| quote_spanned!(end_of(field.wire())=> __saidex::None));
        let marker = (!self.container.is_enum).then(|| {
            let member =
                if Self::is_tuple(variant) { members.len().into() } else { Member::Named(format_ident!("__marker")) };
            quote!(#member: __saidex::PhantomData)
        });
        quote!(#path { #(#members,)* #marker })
    }

    fn preview_arm(&self, index: usize, variant: &Variant<'_>) -> TokenStream {
        let (pattern, shape) = (self.pattern(variant), variant_shape(index));
        let fields = read_fields(variant).map(|(position, field)| {
            let (binding, wire) = (binding(position, field), as_decode(field.wire()));
            quote!(#position => #wire::preview_node(#binding, __node, __previewer),)
        });
        quote! {
            #pattern => __previewer.fields(__node, #shape, __is_started, &mut |__position, __node, __previewer| {
                match __position { #(#fields)* _ => {} }
            }),
        }
    }

    fn decode_items(&self) -> TokenStream {
        let (ident, (_, type_generics, _)) = (&self.ident, self.generics.split_for_impl());
        let variants = self.container.variants.iter().enumerate();
        let empties = variants.clone().map(|(index, variant)| {
            let empty = self.empty(variant);
            if index + 1 == self.container.variants.len() { quote!(_ => #empty,) } else { quote!(#index => #empty,) }
        });
        let arms = variants
            .filter(|(_, variant)| variant.style != Style::Unit)
            .map(|(index, variant)| self.preview_arm(index, variant));
        quote! {
            type Partial = #ident #type_generics;

            fn preview_node(
                __slot: &mut __saidex::Option<#ident #type_generics>,
                __node: __saidex::Node<'_>,
                __previewer: &mut __saidex::Previewer,
            ) {
                let __saidex::Some((__index, __node)) = __previewer.variant(__node, <Self as __saidex::Decode>::SHAPE) else { return };
                let __is_started = __slot.is_some();
                match __slot.get_or_insert_with(|| match __index { #(#empties)* }) { #(#arms)* _ => {} }
            }

            fn show_partial(__partial: &#ident #type_generics, __formatter: &mut __saidex::fmt::Formatter<'_>) -> __saidex::fmt::Result {
                __saidex::fmt::Debug::fmt(__partial, __formatter)
            }
        }
    }
}
