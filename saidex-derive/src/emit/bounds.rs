//! The bounds that an implementation needs.
//!
//! Parameters are bounded, not whole field types, which would loop on a recursive type.

use syn::visit::{self, Visit};
use syn::{Generics, Ident, Type, TypePath, WherePredicate, parse_quote};

use crate::model::{Container, Fallback};

pub fn generics(container: &Container<'_>) -> Generics {
    let mut generics = container.generics.clone();
    let params: Vec<Ident> = generics.type_params().map(|param| param.ident.clone()).collect();
    let predicates = &mut generics.make_where_clause().predicates;
    predicates.extend(
        params
            .iter()
            .map(|param| -> WherePredicate { parse_quote!(#param: __saidex::Send + __saidex::Sync + 'static) }),
    );
    match &container.options.bound {
        Some(bound) => predicates.extend(bound.iter().cloned()),
        None if params.is_empty() => {}
        None => predicates.extend(inferred(container, &params)),
    }
    generics
}

fn inferred(container: &Container<'_>, params: &[Ident]) -> Vec<WherePredicate> {
    let uses = |ty: &Type| {
        let mut finder = Uses { owner: container.ident, params, found: Vec::new() };
        finder.visit_type(ty);
        finder.found
    };
    let decoded = |ty: &Type| uses(ty).into_iter().map(|used| parse_quote!(#used: __saidex::Decode));
    if let Some(conversion) = &container.conversion {
        return decoded(&conversion.source).collect();
    }
    let mut predicates: Vec<WherePredicate> = container.read_fields().flat_map(|field| decoded(field.wire())).collect();
    if matches!(container.default, Some(Fallback::Default)) {
        let (ident, (_, arguments, _)) = (container.ident, container.generics.split_for_impl());
        predicates.push(parse_quote!(#ident #arguments: __saidex::Default));
    }
    for field in
        container.variants.iter().flat_map(|variant| &variant.fields).filter(|field| !uses(field.ty).is_empty())
    {
        let ty = field.ty;
        if matches!(field.default, Some(Fallback::Default)) {
            predicates.push(parse_quote!(#ty: __saidex::Default));
        }
        if field.options.wire.is_some() && field.deserialize_with.is_none() {
            predicates.push(parse_quote!(#ty: __saidex::DeserializeOwned));
        }
    }
    predicates
}

/// Finds `T`, `T::Item` and `<T as Trait>::Item` in a type.
struct Uses<'a> {
    /// A type's mention of itself needs no bounds beyond those that it has.
    owner: &'a Ident,
    params: &'a [Ident],
    found: Vec<TypePath>,
}

impl Visit<'_> for Uses<'_> {
    fn visit_type_path(&mut self, ty: &TypePath) {
        let before = self.found.len();
        let segments = &ty.path.segments;
        if let Some(qself) = &ty.qself {
            self.visit_type(&qself.ty);
            if self.found.drain(before..).next().is_some() {
                self.found.push(ty.clone());
            }
        } else if ty.path.leading_colon.is_none()
            && segments.first().is_some_and(|first| self.params.contains(&first.ident))
        {
            self.found.push(ty.clone());
        } else if segments.last().is_none_or(|last| last.ident != "PhantomData")
            && !(segments.len() == 1 && segments[0].ident == *self.owner)
        {
            visit::visit_type_path(self, ty);
        }
    }
}
