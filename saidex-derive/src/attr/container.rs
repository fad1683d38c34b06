use syn::punctuated::Punctuated;
use syn::{Attribute, Expr, Ident, LitStr, Path, Token, WherePredicate};

use super::{CONTAINER, Grounded, Hook, VARIANT, description, each_option, flag, value};
use crate::errors::Errors;

#[derive(Default)]
pub struct ContainerOptions {
    pub description: Option<Expr>,
    pub invariants: Vec<Hook>,
    pub grounded: Option<Grounded>,
    pub refusal: Option<Hook>,
    pub spellings: Option<Hook>,
    pub allow_unknown: Option<Ident>,
    pub bound: Option<Punctuated<WherePredicate, Token![,]>>,
    pub krate: Option<Path>,
}

impl ContainerOptions {
    pub fn parse(attributes: &[Attribute], errors: &mut Errors) -> Self {
        let mut options = Self::default();
        each_option(attributes, &CONTAINER, errors, |name, input| {
            match &*name.to_string() {
                "description" => options.description = Some(description(name, input)?),
                "invariant" => options.invariants.push(Hook::parse(name, input)?),
                "allow_unknown" => options.allow_unknown = Some(flag(name, input)?),
                "grounded" => options.grounded = Some(Grounded::parse(name, input)?),
                "refusal" => options.refusal = Some(Hook::parse(name, input)?),
                "spellings" => options.spellings = Some(Hook::parse(name, input)?),
                "bound" => {
                    let predicates: LitStr = value(name, input, "\"T: Extract\"")?;
                    options.bound = Some(predicates.parse_with(Punctuated::parse_terminated)?);
                }
                _ if input.peek2(LitStr) => options.krate = Some(value::<LitStr>(name, input, "")?.parse()?),
                _ => options.krate = Some(value(name, input, "::saidex")?),
            }
            Ok(())
        });
        options
    }
}

#[derive(Default)]
pub struct VariantOptions {
    pub description: Option<Expr>,
    pub allow_unknown: bool,
}

impl VariantOptions {
    pub fn parse(attributes: &[Attribute], errors: &mut Errors) -> Self {
        let mut options = Self::default();
        each_option(attributes, &VARIANT, errors, |name, input| {
            match &*name.to_string() {
                "description" => options.description = Some(description(name, input)?),
                _ => options.allow_unknown = flag(name, input).map(|_| true)?,
            }
            Ok(())
        });
        options
    }
}
