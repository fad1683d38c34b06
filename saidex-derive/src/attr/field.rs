use syn::{Attribute, Expr, ExprLit, Ident, Lit, Type};

use super::limits::literal;
use super::{FIELD, Grounded, Hook, Limits, description, each_option, error, flag, value};
use crate::errors::Errors;

#[derive(Default)]
pub struct FieldOptions {
    pub description: Option<Expr>,
    /// As JSON.
    pub examples: Vec<String>,
    pub limits: Limits,
    pub trim: Option<Ident>,
    pub sanitize: Option<Hook>,
    pub validators: Vec<Hook>,
    pub grounded: Option<Grounded>,
    pub wire: Option<Type>,
    /// The first option that does something to the value.
    pub first_active: Option<Ident>,
}

impl FieldOptions {
    pub fn parse(attributes: &[Attribute], errors: &mut Errors) -> Self {
        let mut options = Self::default();
        each_option(attributes, &FIELD, errors, |name, input| {
            match &*name.to_string() {
                "description" => options.description = Some(description(name, input)?),
                "example" => options.examples.push(example_json(&value(name, input, "\"INV-0042\"")?)?),
                "trim" => options.trim = Some(flag(name, input)?),
                "sanitize" => options.sanitize = Some(Hook::parse(name, input)?),
                "validate" => options.validators.push(Hook::parse(name, input)?),
                "grounded" => options.grounded = Some(Grounded::parse(name, input)?),
                "wire" => options.wire = Some(value(name, input, "String")?),
                _ => options.limits.read(name, input)?,
            }
            if name != "description" && name != "example" {
                options.first_active.get_or_insert_with(|| name.clone());
            }
            Ok(())
        });
        options
    }
}

fn example_json(example: &Expr) -> syn::Result<String> {
    match example {
        Expr::Group(group) => example_json(&group.expr),
        Expr::Lit(ExprLit { lit: Lit::Bool(boolean), .. }) => Ok(boolean.value.to_string()),
        Expr::Lit(ExprLit { lit: Lit::Str(text), .. }) => {
            let escape = |c: char| match c {
                '"' | '\\' => format!("\\{c}"),
                ..' ' => format!("\\u{:04x}", u32::from(c)),
                _ => c.to_string(),
            };
            Ok(format!("\"{}\"", text.value().chars().map(escape).collect::<String>()))
        }
        Expr::Array(items) => {
            Ok(format!("[{}]", items.elems.iter().map(example_json).collect::<syn::Result<Vec<_>>>()?.join(", ")))
        }
        _ => match literal(example) {
            Some(number) => Ok(number.to_string()),
            None => error(example, "an example is a string, a number, a boolean or an array of them"),
        },
    }
}
