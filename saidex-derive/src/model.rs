//! The input with its attributes read. The emitters see nothing else.

use proc_macro2::Span;
use syn::{Expr, ExprPath, Generics, Ident, Member, Type, Visibility};

use crate::attr::{ContainerOptions, FieldOptions};

pub struct Container<'a> {
    pub ident: &'a Ident,
    pub vis: &'a Visibility,
    pub generics: &'a Generics,
    pub name: String,
    pub docs: Vec<Expr>,
    pub is_enum: bool,
    pub has_skipped_variants: bool,
    pub tagging: Tagging,
    /// Those that can be read. A struct has one, without an ident.
    pub variants: Vec<Variant<'a>>,
    pub default: Option<Fallback>,
    pub conversion: Option<Conversion>,
    pub options: ContainerOptions,
}

pub enum Tagging {
    External,
    Internal(String),
    Adjacent(String, String),
}

/// `#[serde(from)]` or `#[serde(try_from)]`.
pub struct Conversion {
    pub source: Type,
    pub is_fallible: bool,
}

#[derive(Clone)]
pub enum Fallback {
    Default,
    Function(ExprPath),
}

pub struct Variant<'a> {
    pub ident: Option<&'a Ident>,
    pub names: Names,
    pub docs: Vec<Expr>,
    pub style: Style,
    /// Skipped ones too.
    pub fields: Vec<Field<'a>>,
    pub untagged: bool,
    pub other: bool,
    pub allow_unknown: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Style {
    Unit,
    Newtype,
    Tuple,
    Struct,
}

pub struct Field<'a> {
    pub member: Member,
    pub vis: &'a Visibility,
    pub ty: &'a Type,
    pub names: Names,
    /// The name that `Serialize` writes.
    pub serialised_name: String,
    pub docs: Vec<Expr>,
    pub skip: bool,
    pub flatten: bool,
    pub default: Option<Fallback>,
    pub deserialize_with: Option<ExprPath>,
    pub options: FieldOptions,
}

/// A wire name and its aliases, each with where it was written.
pub struct Names {
    pub name: (String, Span),
    pub aliases: Vec<(String, Span)>,
}

impl Names {
    pub fn all(&self) -> impl Iterator<Item = &(String, Span)> {
        std::iter::once(&self.name).chain(&self.aliases)
    }
}

impl Container<'_> {
    pub fn read_fields(&self) -> impl Iterator<Item = &Field<'_>> {
        self.variants.iter().flat_map(Variant::read_fields)
    }

    /// Whether every value is a bare name.
    pub fn is_literal(&self) -> bool {
        matches!(self.tagging, Tagging::External)
            && self.variants.iter().all(|variant| !variant.untagged && variant.style == Style::Unit)
    }

    /// The field that an invariant names.
    pub fn field_named(&self, ident: &Ident) -> Option<&Field<'_>> {
        self.variants
            .iter()
            .flat_map(|variant| &variant.fields)
            .find(|field| matches!(&field.member, Member::Named(name) if name == ident))
    }
}

impl Variant<'_> {
    pub fn read_fields(&self) -> impl Iterator<Item = &Field<'_>> {
        self.fields.iter().filter(|field| !field.skip)
    }
}

impl Field<'_> {
    /// The type that the reply is decoded as.
    pub fn wire(&self) -> &Type {
        self.options.wire.as_ref().unwrap_or(self.ty)
    }
}
