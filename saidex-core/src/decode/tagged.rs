//! Enums whose variant is named in the reply.

use super::scalar::is_written;
use super::shared::Scope;
use super::{Decoded, Decoder, Miss};
use crate::check::Mark;
use crate::draft::Edit;
use crate::issue::{Issue, IssueKind, RepairKind};
use crate::shape::{Field, Named, Shape, Style, Tagging, Variant};
use crate::spelling::name::{is_placeholder, same_key, same_variant};
use crate::syntax::{Kind, Node};

/// Builds the variant with this index from its content.
pub(super) type Build<T> = fn(usize, Node<'_>, &mut Decoder<'_>) -> Decoded<T>;

struct Choice<'n> {
    index: usize,
    content: Node<'n>,
    /// Open while the tag's object is being read.
    scope: Option<Scope>,
    drops_rest: bool,
    mark: Mark,
}

impl Decoder<'_> {
    /// Decodes an enum by its tag.
    #[inline]
    pub fn tagged<T>(&mut self, node: Node<'_>, shape: &'static Shape, build: Build<T>) -> Decoded<T> {
        if let Some(index) = exact_literal(node, shape.named()) {
            return build(index, node.absent(), self);
        }
        if let Some(index) = exact_object(node, shape.named()).filter(|_| !self.on_tape.claims.is_shared(node)) {
            return build(index, self.past_tag(node, shape.named().variants[index].style), self);
        }
        let choice = self.choose(node, shape)?;
        let built = build(choice.index, choice.content, self);
        self.end_choice(choice, node, shape.named(), built.as_ref().err() == Some(&Miss::Form));
        built.map_err(|_| Miss::Reported)
    }

    fn past_tag<'n>(&mut self, node: Node<'n>, style: Style) -> Node<'n> {
        if style == Style::Unit {
            return node.absent();
        }
        self.on_tape.after_tag = true;
        node
    }

    fn choose<'n>(&mut self, node: Node<'n>, shape: &'static Shape) -> Decoded<Choice<'n>> {
        let named = shape.named();
        if named.tagging == Tagging::External && !node.kind().has_keys() {
            if !is_written(node) && (self.strict || !matches!(node.kind(), Kind::Number | Kind::True | Kind::False)) {
                return Err(Miss::Form);
            }
            let index = self.variant_named(node, named)?;
            if named.variants[index].style != Style::Unit {
                return Err(self.mismatch(node, || format!("an object with the key {:?}", named.variants[index].name)));
            }
            return Ok(Choice {
                index,
                content: node.absent(),
                scope: None,
                drops_rest: false,
                mark: self.findings.mark(),
            });
        }
        let scope = self.share(node, shape, None)?;
        let chosen = match named.tagging {
            Tagging::External => self.choose_by_key(node, shape),
            Tagging::Internal(tag) | Tagging::Adjacent(tag, _) => self.choose_by_tag(node, named, tag, &scope),
        };
        match chosen {
            Ok(choice) => Ok(Choice { scope: Some(scope), ..choice }),
            Err(miss) => {
                // With no variant, nothing says which of its keys are unknown.
                self.unclaimed_keys(node, shape).into_iter().for_each(|key| self.on_tape.claims.claim(key));
                self.abandon(scope);
                Err(miss)
            }
        }
    }

    fn choose_by_key<'n>(&mut self, node: Node<'n>, shape: &'static Shape) -> Decoded<Choice<'n>> {
        let named = shape.named();
        let mut unclaimed = node.entries().filter(|entry| !self.on_tape.claims.is_claimed(entry.key));
        let entry =
            unclaimed.find(|entry| find_variant(entry.key.text(), named, self.strict).is_some()).ok_or(Miss::Form)?;
        let index = self.variant_named(entry.key, named)?;
        if named.variants[index].style == Style::Unit && entry.value.kind() == Kind::Null {
            self.repair(node, RepairKind::Unwrapped);
        }
        self.on_tape.claims.claim(entry.key);
        Ok(Choice { index, content: entry.value, scope: None, drops_rest: false, mark: self.findings.mark() })
    }

    fn choose_by_tag<'n>(
        &mut self,
        node: Node<'n>,
        named: &'static Named,
        tag: &'static str,
        scope: &Scope,
    ) -> Decoded<Choice<'n>> {
        let name = self.claim_key(node, tag);
        let mark = self.findings.mark();
        let index = if name.is_absent() {
            self.findings.report(|| Issue::expecting(IssueKind::Missing, named.choices()));
            Err(Miss::Reported)
        } else {
            self.variant_named(name, named)
        };
        self.findings.within(mark, || tag.into());
        let variant = &named.variants[index?];
        // The content of a variant that we do not know cannot be expected to fit.
        let drops_rest = variant.other && find_variant(name.text(), named, self.strict).is_none();
        let content = match named.tagging {
            Tagging::Adjacent(..) if drops_rest => node.absent(),
            Tagging::Adjacent(_, key) => self.claim_key(node, key),
            _ => {
                self.on_tape.claims.narrow(scope, variant);
                node
            }
        };
        if variant.style == Style::Unit && content.kind() == Kind::Null && !content.is_absent() {
            self.repair(content, RepairKind::DroppedKey);
        }
        Ok(Choice { index: index?, content, scope: None, drops_rest, mark: self.findings.mark() })
    }

    fn claim_key<'n>(&mut self, node: Node<'n>, name: &'static str) -> Node<'n> {
        let mut found = [node.absent()];
        self.assign(node, &[Field { name, ..Field::PLAIN }], &mut found);
        found[0]
    }

    fn variant_named(&mut self, name: Node<'_>, named: &'static Named) -> Decoded<usize> {
        let text = name.text();
        let is_name = is_written(name) || (name.kind() == Kind::Number && !self.strict);
        let other = || {
            // `InProgress.` is a slip for `in_progress`, and not some other value.
            let letters = text.trim_matches(|c: char| matches!(c, '.' | '!' | '*' | '"' | '\'' | '`'));
            let is_unlisted =
                self.strict || !named.tagged().flat_map(Variant::names).any(|known| same_key(known, letters));
            let is_value = name.kind() == Kind::Text || !(text.is_empty() || is_placeholder(text));
            let index = named.variants.iter().position(|variant| variant.other && is_unlisted && is_value)?;
            Some((index, Some(RepairKind::OtherVariant)))
        };
        let found = match name.kind() {
            // A bare `TRUE` may be the label of a verdict.
            Kind::True | Kind::False if !self.strict => {
                find_variant(text, named, false).map(|(index, _)| (index, Some(RepairKind::Variant)))
            }
            _ => is_name.then(|| find_variant(text, named, self.strict).or_else(other)).flatten(),
        };
        let Some((index, repair)) = found else {
            return Err(self.fail(name, || Issue::expecting(IssueKind::Enum, named.choices())));
        };
        if let Some(repair) = repair.or((name.kind() == Kind::Number).then_some(RepairKind::Text)) {
            self.convert(name, repair, Edit::text(named.variants[index].name));
        }
        Ok(index)
    }

    #[inline(never)]
    fn end_choice(&mut self, choice: Choice<'_>, node: Node<'_>, named: &'static Named, is_wrong_form: bool) {
        let variant = &named.variants[choice.index];
        if is_wrong_form {
            self.mismatch(choice.content, || variant.expectation());
        }
        self.findings.within_variant(choice.mark, named, choice.index);
        if let Some(scope) = choice.scope {
            let keeps_own_object = named.tagging == Tagging::External;
            self.unshare(scope, node, choice.drops_rest || (variant.allow_unknown && !keeps_own_object));
        }
    }
}

/// The usual case: a unit variant's name, quoted and spelt right.
#[inline]
fn exact_literal(node: Node<'_>, named: &Named) -> Option<usize> {
    let text = (named.tagging == Tagging::External && node.kind() == Kind::Text).then(|| node.bytes())?;
    named
        .variants
        .iter()
        .position(|variant| variant.name.as_bytes() == text && variant.style == Style::Unit && !variant.untagged)
}

/// The usual case for an internal tag: it comes first, and then only its variant's own keys, in order.
fn exact_object(node: Node<'_>, named: &Named) -> Option<usize> {
    let (Tagging::Internal(tag), Kind::Object) = (named.tagging, node.kind()) else { return None };
    let mut entries = node.entries();
    let name =
        entries.next().filter(|first| first.key.bytes() == tag.as_bytes() && first.value.kind() == Kind::Text)?;
    let index = named.variants.iter().position(|variant| variant.name.as_bytes() == name.value.bytes())?;
    let variant = &named.variants[index];
    let is_plain = matches!(variant.style, Style::Struct | Style::Unit)
        && !variant.untagged
        && !variant.fields.iter().any(|field| field.flatten);
    let mut fields = variant.fields.iter();
    (is_plain && entries.all(|entry| fields.any(|field| field.name.as_bytes() == entry.key.bytes()))).then_some(index)
}

/// The tagged variant that `text` names, and the repair that this takes.
pub(super) fn find_variant(text: &str, named: &Named, strict: bool) -> Option<(usize, Option<RepairKind>)> {
    let tagged = || named.variants.iter().enumerate().filter(|(_, variant)| !variant.untagged);
    if let Some((index, variant)) =
        tagged().find(|(_, variant)| variant.name == text || variant.aliases.contains(&text))
    {
        return Some((index, (variant.name != text).then_some(RepairKind::Alias)));
    }
    let mut loose = tagged().filter(|(_, variant)| !strict && variant.names().any(|name| same_variant(name, text)));
    let (index, _) = loose.next()?;
    loose.next().is_none().then_some((index, Some(RepairKind::Variant)))
}
