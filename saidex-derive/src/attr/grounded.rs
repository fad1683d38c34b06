use syn::parse::ParseStream;
use syn::{Ident, LitFloat, Token, parenthesized, token};

use super::{error, flag, value};

const DEFAULT_FUZZY_PERCENT: u8 = 85;

/// `grounded`, or `grounded(fuzzy = 0.9, flag)`.
pub struct Grounded {
    pub name: Ident,
    pub matching: Matching,
    pub only_flags: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Matching {
    Off,
    Exact,
    Normalised,
    Fuzzy(u8),
}

impl Grounded {
    pub(super) fn parse(name: &Ident, input: ParseStream<'_>) -> syn::Result<Self> {
        let mut grounded = Self { name: name.clone(), matching: Matching::Normalised, only_flags: false };
        if !input.peek(token::Paren) {
            return flag(name, input).map(|_| grounded);
        }
        let arguments;
        parenthesized!(arguments in input);
        let read = grounded.read_arguments(&arguments);
        arguments.parse::<proc_macro2::TokenStream>()?;
        read.map(|()| grounded)
    }

    fn read_arguments(&mut self, input: ParseStream<'_>) -> syn::Result<()> {
        let mut has_mode = false;
        while !input.is_empty() {
            let word: Ident = input.parse()?;
            match &*word.to_string() {
                "flag" => self.only_flags = true,
                mode => {
                    self.matching = match mode {
                        "off" => Matching::Off,
                        "exact" => Matching::Exact,
                        "normalised" | "normalized" => Matching::Normalised,
                        "fuzzy" if input.peek(Token![=]) => Matching::Fuzzy(percent(&value(&word, input, "0.9")?)?),
                        "fuzzy" => Matching::Fuzzy(DEFAULT_FUZZY_PERCENT),
                        _ => return error(word, "expected `exact`, `normalised`, `fuzzy`, `flag` or `off`"),
                    };
                    if std::mem::replace(&mut has_mode, true) {
                        return error(word, "`grounded` takes one mode: remove one");
                    }
                }
            }
            if !input.is_empty() {
                input.parse::<Token![,]>()?;
            }
        }
        Ok(())
    }
}

fn percent(share: &LitFloat) -> syn::Result<u8> {
    match share.base10_parse::<f64>()? {
        share @ 0.5..=1.0 => Ok((share * 100.0).round() as u8),
        _ => error(share, "the share of characters that must agree is from 0.5 to 1.0"),
    }
}
