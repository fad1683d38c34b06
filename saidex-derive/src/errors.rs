use std::fmt::Display;

use proc_macro2::TokenStream;
use quote::ToTokens;

/// Every mistake in the input, so that they are reported together.
#[derive(Default)]
pub struct Errors(Vec<syn::Error>);

impl Errors {
    pub fn at(&mut self, tokens: impl ToTokens, message: impl Display) {
        self.0.push(syn::Error::new_spanned(tokens, message));
    }

    pub fn take<T>(&mut self, result: syn::Result<T>) -> Option<T> {
        result.map_err(|error| self.0.push(error)).ok()
    }

    pub fn into_tokens(self) -> Option<TokenStream> {
        (!self.0.is_empty()).then(|| self.0.into_iter().map(syn::Error::into_compile_error).collect())
    }
}

/// The one of `known` that `written` is likely a slip for.
pub fn nearest<'a>(written: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let scored = known.into_iter().map(|name| {
        (if strsim::damerau_levenshtein(written, name) == 1 { 1.0 } else { strsim::jaro_winkler(written, name) }, name)
    });
    scored.filter(|(score, _)| *score > 0.78).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, name)| name)
}
