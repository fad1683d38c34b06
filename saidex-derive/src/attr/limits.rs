//! `len`, `range`, `gt`, `lt` and `pattern`.

use std::fmt;

use syn::parse::ParseStream;
use syn::{Expr, ExprLit, ExprUnary, Ident, Lit, LitStr, RangeLimits, UnOp};

use super::{error, value};

/// Each limit keeps the name of its option, for the span of errors about the field's type.
#[derive(Default)]
pub struct Limits {
    pub len: Option<(Ident, Ends)>,
    pub range: Option<(Ident, Ends)>,
    pub pattern: Option<(Ident, LitStr)>,
}

#[derive(Default)]
pub struct Ends {
    pub lower: Option<End>,
    pub upper: Option<End>,
}

#[derive(Clone)]
pub struct End {
    pub expr: Expr,
    pub is_included: bool,
}

#[derive(Clone, Copy)]
pub enum Literal {
    Integer(i128),
    Float(f64),
}

impl Limits {
    pub fn first_name(&self) -> Option<&Ident> {
        self.len.iter().chain(&self.range).map(|(name, _)| name).chain(self.pattern.iter().map(|(name, _)| name)).next()
    }

    pub(super) fn read(&mut self, name: &Ident, input: ParseStream<'_>) -> syn::Result<()> {
        let exclusive = |expr| Some(End { expr, is_included: false });
        let (written, ends) = match &*name.to_string() {
            "pattern" => return self.read_pattern(name, input),
            "len" => return self.read_len(name, input),
            "range" => {
                let range: Expr = value(name, input, "0..=100")?;
                (range.clone(), Ends::of_range(&range, "expected a range such as `0..=100`, `1..` or `..0.5`")?)
            }
            side => {
                let end: Expr = value(name, input, "0")?;
                let (lower, upper) =
                    if side == "gt" { (exclusive(end.clone()), None) } else { (None, exclusive(end.clone())) };
                (end, Ends { lower, upper })
            }
        };
        if let Some(end) = ends
            .both()
            .find(|end| matches!(ungrouped(&end.expr), Expr::Lit(_) | Expr::Range(_)) && end.literal().is_none())
        {
            return error(&end.expr, "expected a number, or a constant");
        }
        let (first, all) = self.range.get_or_insert_with(|| (name.clone(), Ends::default()));
        if (all.lower.is_some() && ends.lower.is_some()) || (all.upper.is_some() && ends.upper.is_some()) {
            return error(name, format!("`{name}` sets an end that `{first}` has set already: remove one"));
        }
        *all = Ends { lower: all.lower.take().or(ends.lower), upper: all.upper.take().or(ends.upper) };
        if all.is_empty() {
            error(written, "no number is in this range: the lower end must be below the upper")
        } else {
            Ok(())
        }
    }

    fn read_len(&mut self, name: &Ident, input: ParseStream<'_>) -> syn::Result<()> {
        let written: Expr = value(name, input, "1..=20")?;
        let exact = || Some(End { expr: written.clone(), is_included: true });
        let ends = match ungrouped(&written) {
            Expr::Range(_) => Ends::of_range(&written, "this range has no ends: remove the option")?,
            _ => Ends { lower: exact(), upper: exact() },
        };
        let is_wrong = |end: &&End| match end.literal() {
            Some(number) => !matches!(number, Literal::Integer(0..)),
            None => matches!(ungrouped(&end.expr), Expr::Lit(_)),
        };
        if let Some(end) = ends.both().find(is_wrong) {
            return error(&end.expr, "a length is a whole number, 0 or more");
        }
        let ends_below_zero = ends
            .upper
            .as_ref()
            .is_some_and(|end| !end.is_included && matches!(end.literal(), Some(Literal::Integer(0))));
        if ends.is_empty() || ends_below_zero {
            return error(written, "no length is in this range: `a..b` leaves out `b`, and `a..=b` includes it");
        }
        self.len = Some((name.clone(), ends));
        Ok(())
    }

    fn read_pattern(&mut self, name: &Ident, input: ParseStream<'_>) -> syn::Result<()> {
        let pattern: LitStr = value(name, input, "r\"^[A-Z]{2}\\d+$\"")?;
        if let Err(cause) = regex_syntax::parse(&pattern.value()) {
            return error(pattern, cause);
        }
        self.pattern = Some((name.clone(), pattern));
        Ok(())
    }
}

impl Ends {
    fn of_range(written: &Expr, remedy: &str) -> syn::Result<Self> {
        match ungrouped(written) {
            Expr::Range(range) if range.start.is_some() || range.end.is_some() => {
                let end = |expr: &Option<Box<Expr>>, is_included| Some(End { expr: *expr.clone()?, is_included });
                Ok(Self {
                    lower: end(&range.start, true),
                    upper: end(&range.end, matches!(range.limits, RangeLimits::Closed(_))),
                })
            }
            _ => error(written, remedy),
        }
    }

    pub fn both(&self) -> impl Iterator<Item = &End> {
        self.lower.iter().chain(&self.upper)
    }

    /// Ends that are constants are compared when the user's crate is compiled.
    fn is_empty(&self) -> bool {
        let (Some(lower), Some(upper)) = (&self.lower, &self.upper) else { return false };
        let order = match (lower.literal(), upper.literal()) {
            (Some(Literal::Integer(a)), Some(Literal::Integer(b))) => a.cmp(&b),
            (Some(a), Some(b)) => a.as_f64().total_cmp(&b.as_f64()),
            _ => return false,
        };
        order.is_gt() || (order.is_eq() && !(lower.is_included && upper.is_included))
    }
}

impl End {
    pub fn literal(&self) -> Option<Literal> {
        literal(&self.expr)
    }
}

impl Literal {
    fn as_f64(self) -> f64 {
        match self {
            Self::Integer(integer) => integer as f64,
            Self::Float(float) => float,
        }
    }
}

impl fmt::Display for Literal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Integer(integer) => integer.fmt(f),
            Self::Float(float) => float.fmt(f),
        }
    }
}

pub(super) fn literal(expr: &Expr) -> Option<Literal> {
    match ungrouped(expr) {
        Expr::Lit(ExprLit { lit: Lit::Int(integer), .. }) => integer.base10_parse().ok().map(Literal::Integer),
        Expr::Lit(ExprLit { lit: Lit::Float(float), .. }) => {
            float.base10_parse().ok().filter(|float: &f64| float.is_finite()).map(Literal::Float)
        }
        Expr::Unary(ExprUnary { op: UnOp::Neg(_), expr, .. }) => Some(match literal(expr)? {
            Literal::Integer(integer) => Literal::Integer(-integer),
            Literal::Float(float) => Literal::Float(-float),
        }),
        _ => None,
    }
}

/// `macro_rules!` wraps what it passes on in invisible groups.
fn ungrouped(expr: &Expr) -> &Expr {
    match expr {
        Expr::Group(group) => ungrouped(&group.expr),
        Expr::Paren(inner) => ungrouped(&inner.expr),
        _ => expr,
    }
}
