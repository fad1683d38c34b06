//! `#[tool]`: beside a function `f`, a function `f_tool()` that gives it as a `Tool`.
//!
//! The parameters become the fields of a struct that derives `Extract`.

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::parse::Parser;
use syn::spanned::Spanned;
use syn::{Attribute, FnArg, Ident, ItemFn, Pat, Path, Type};

use crate::attr::docs;
use crate::errors::Errors;

pub fn expand(arguments: TokenStream, item: TokenStream) -> TokenStream {
    let Ok(mut function) = syn::parse2::<ItemFn>(item.clone()) else {
        let error = syn::Error::new_spanned(&item, "`#[tool]` goes on a function").into_compile_error();
        return quote!(#error #item);
    };
    let mut errors = Errors::default();
    let mut krate: Path = syn::parse_quote!(::saidex);
    let options = syn::meta::parser(|option| {
        if !option.path.is_ident("crate") {
            return Err(option
                .error("`#[tool]` takes only `crate = path`: the name and the description are the function's own"));
        }
        option.value()?.parse().map(|path| krate = path)
    });
    errors.take(options.parse2(arguments));
    let parameters: Vec<_> =
        function.sig.inputs.iter_mut().filter_map(|input| Parameter::take(input, &mut errors)).collect();
    if !function.sig.generics.params.is_empty() {
        errors.at(&function.sig.generics, "a tool has one schema, so it cannot be generic: name the types");
    }
    if docs(&function.attrs, None).is_empty() {
        errors.at(&function.sig.ident, "a tool needs a doc comment: it tells the model what the tool is for");
    }
    let (vis, maker) = (&function.vis, format_ident!("{}_tool", function.sig.ident.unraw()));
    let summary = format!("The function `{}` as a tool for an extractor.", function.sig.ident.unraw());
    let body = match errors.into_tokens() {
        Some(errors) => quote!(#errors ::core::unreachable!()),
        None => body(&function, &parameters, &krate),
    };
    quote! {
        #function

        #[doc = #summary]
        #vis fn #maker() -> #krate::Tool {
            #body
        }
    }
}

struct Parameter {
    attributes: Vec<Attribute>,
    name: Ident,
    /// The owned type, and whether the function takes a reference to it.
    ty: TokenStream,
    is_borrowed: bool,
}

impl Parameter {
    /// Takes our attributes and the doc comments off the parameter, where Rust would not allow them.
    fn take(input: &mut FnArg, errors: &mut Errors) -> Option<Self> {
        let FnArg::Typed(typed) = input else {
            errors.at(input, "a tool is a free function: for one that holds state, use `Tool::new` with a closure");
            return None;
        };
        let is_ours =
            |attribute: &mut Attribute| ["doc", "extract", "serde"].iter().any(|name| attribute.path().is_ident(name));
        let attributes = typed.attrs.extract_if(.., is_ours).collect();
        let Pat::Ident(binding) = &*typed.pat else {
            errors.at(&typed.pat, "the model passes arguments by name: give this parameter one");
            return None;
        };
        let (ty, is_borrowed) = match &*typed.ty {
            Type::ImplTrait(ty) => {
                errors.at(ty, "a tool has one schema, so it cannot be generic: name the type");
                return None;
            }
            Type::Reference(reference) if reference.mutability.is_some() => {
                errors.at(reference, "a tool cannot change its caller's values: take this by value");
                return None;
            }
            Type::Reference(reference) => match &*reference.elem {
                unsized_type @ Type::Slice(_) => (quote!(::std::boxed::Box<#unsized_type>), true),
                Type::Path(path) if path.path.is_ident("str") => (quote!(::std::string::String), true),
                owned => (quote!(#owned), true),
            },
            owned => (quote!(#owned), false),
        };
        Some(Self { attributes, name: binding.ident.clone(), ty, is_borrowed })
    }
}

fn body(function: &ItemFn, parameters: &[Parameter], krate: &Path) -> TokenStream {
    let (ident, docs) = (&function.sig.ident, docs(&function.attrs, None));
    let name = ident.unraw().to_string();
    let fields = parameters.iter().map(|Parameter { attributes, name, ty, .. }| quote!(#(#attributes)* #name: #ty));
    let arguments = parameters.iter().map(|Parameter { name, is_borrowed, .. }| {
        let borrow = is_borrowed.then(|| quote!(&));
        quote!(#borrow __arguments.#name)
    });
    let call = quote!(#ident(#(#arguments),*));
    let (constructor, outcome) = match function.sig.asyncness {
        Some(_) => (quote!(new), quote!(async move { #krate::__private::Returned(#call.await).into_outcome() })),
        None => (quote!(blocking), quote!(#krate::__private::Returned(#call).into_outcome())),
    };
    let description = quote!(::core::concat!(#(#docs, "\n"),*));
    let make = quote_spanned!(function.sig.output.span()=> #krate::Tool::#constructor(#name, #description, |__arguments: __Arguments| #outcome));
    quote! {
        use #krate::__private::Infallibly as _;

        #[derive(#krate::Extract)]
        #[extract(crate = #krate)]
        #[serde(rename = #name)]
        struct __Arguments { #(#fields,)* }

        #make
    }
}
