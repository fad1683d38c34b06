use syn::parse::ParseStream;
use syn::punctuated::Punctuated;
use syn::{ExprPath, Ident, LitStr, Token, parenthesized, token};

use super::{error, value};

/// `validate = path`, or `invariant(path, context, on(a, b))`.
pub struct Hook {
    pub path: ExprPath,
    pub takes_context: bool,
    pub on: Vec<Ident>,
}

impl Hook {
    pub(super) fn parse(name: &Ident, input: ParseStream<'_>) -> syn::Result<Self> {
        if input.peek(Token![=]) && input.peek2(LitStr) {
            let quoted: LitStr = value(name, input, "")?;
            return error(&quoted, format!("a hook is a bare path: write `{name} = {}`", quoted.value()));
        }
        if !input.peek(token::Paren) {
            return Ok(Self { path: value(name, input, "my_function")?, takes_context: false, on: Vec::new() });
        }
        let arguments;
        parenthesized!(arguments in input);
        let hook = Self::parse_arguments(name, &arguments);
        // Whatever follows a mistake would be reported a second time, as unexpected.
        arguments.parse::<proc_macro2::TokenStream>()?;
        hook
    }

    fn parse_arguments(name: &Ident, input: ParseStream<'_>) -> syn::Result<Self> {
        let mut hook = Self { path: input.parse()?, takes_context: false, on: Vec::new() };
        while !input.is_empty() && input.parse::<Token![,]>().map(|_| !input.is_empty())? {
            let modifier: Ident = input.parse()?;
            match (&*name.to_string(), &*modifier.to_string()) {
                ("validate" | "invariant", "context") => hook.takes_context = true,
                ("invariant", "on") => {
                    let fields;
                    parenthesized!(fields in input);
                    hook.on.extend(Punctuated::<Ident, Token![,]>::parse_terminated(&fields)?);
                }
                ("invariant", _) => return error(modifier, "expected `context` or `on(field, ..)`"),
                ("validate", _) => return error(modifier, "expected `context`"),
                _ => return error(modifier, format!("`{name}` takes only a path")),
            }
        }
        Ok(hook)
    }
}
