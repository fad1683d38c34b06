//! One object read by several types: a tag and its variant, or a struct and what it flattens.
//!
//! Each claims its own keys. The outermost then answers for those that are left.

use super::{Decoded, Decoder};
use crate::shape::{Shape, Variant};
use crate::syntax::Node;

#[derive(Debug, Default)]
pub(super) struct KeyClaims {
    owner: Option<Owner>,
    /// No node before this one is read.
    pub first: u32,
    /// By the index of a key, from `first`.
    claimed: Vec<bool>,
    /// The claims in the order made, so that they can be undone.
    claims: Vec<u32>,
}

#[derive(Clone, Copy, Debug)]
struct Owner {
    node: u32,
    shape: &'static Shape,
    variant: Option<&'static Variant>,
    allow_unknown: bool,
}

/// What `unshare` needs to end what `share` began.
#[derive(Debug)]
pub struct Scope {
    /// None if the object was shared already.
    outer: Option<(Option<Owner>, usize)>,
}

impl KeyClaims {
    #[inline]
    pub fn is_shared(&self, node: Node<'_>) -> bool {
        self.owner.is_some_and(|owner| owner.node == node.index)
    }

    /// The type that answers for the shared object.
    pub fn shape(&self) -> Option<&'static Shape> {
        self.owner.map(|owner| owner.shape)
    }

    pub fn is_claimed(&self, key: Node<'_>) -> bool {
        self.claimed.get(key.index.wrapping_sub(self.first) as usize) == Some(&true)
    }

    pub fn claim(&mut self, key: Node<'_>) {
        let place = (key.index - self.first) as usize;
        if place >= self.claimed.len() {
            self.claimed.resize(2 * place + 64, false);
        }
        self.claimed[place] = true;
        self.claims.push(key.index);
    }

    pub fn claim_count(&self) -> usize {
        self.claims.len()
    }

    /// Undoes all but the first `count` claims, and returns their keys.
    pub fn release(&mut self, count: usize) -> impl Iterator<Item = u32> {
        self.claims[count..].iter().for_each(|&key| self.claimed[(key - self.first) as usize] = false);
        self.claims.drain(count..)
    }

    /// Whether `test` holds for a key that any reader of the shared object declares.
    pub fn any_declared(&self, test: &mut dyn FnMut(&'static str) -> bool) -> bool {
        self.owner.is_some_and(|owner| match owner.variant {
            Some(variant) => variant.any_key(test),
            None => owner.shape.any_key(test),
        })
    }

    /// Says which variant the tag chose, if the union owns the object.
    pub fn narrow(&mut self, scope: &Scope, variant: &'static Variant) {
        if let (Some(owner), Some(_)) = (&mut self.owner, &scope.outer) {
            owner.variant = Some(variant);
        }
    }
}

impl Decoder<'_> {
    /// Begins to read an object, or joins those that are reading it.
    pub fn share(
        &mut self,
        node: Node<'_>,
        shape: &'static Shape,
        variant: Option<&'static Variant>,
    ) -> Decoded<Scope> {
        if self.on_tape.claims.is_shared(node) {
            return Ok(Scope { outer: None });
        }
        self.expect_object(node)?;
        let claims = &mut self.on_tape.claims;
        let outer = claims.owner.replace(Owner { node: node.index, shape, variant, allow_unknown: false });
        Ok(Scope { outer: Some((outer, claims.claim_count())) })
    }

    /// Ends one type's reading of an object.
    pub fn unshare(&mut self, scope: Scope, node: Node<'_>, allow_unknown: bool) {
        let Some(owner) = &mut self.on_tape.claims.owner else { return };
        owner.allow_unknown |= allow_unknown;
        let allow_unknown = owner.allow_unknown;
        if scope.outer.is_some() {
            // With every key dropped, `{"error": ..}` would pass for a struct of optional fields.
            let allow_unknown = allow_unknown && node.entries().any(|entry| self.on_tape.claims.is_claimed(entry.key));
            for entry in node.entries() {
                if !self.on_tape.claims.is_claimed(entry.key) {
                    self.unknown_key(entry, allow_unknown);
                }
            }
        }
        self.abandon(scope);
    }

    /// Ends the reading without judging the keys that are left.
    pub(super) fn abandon(&mut self, scope: Scope) {
        if let Some((outer, claims)) = scope.outer {
            self.on_tape.claims.owner = outer;
            drop(self.on_tape.claims.release(claims));
        }
    }

    /// The keys of a shared object that `shape` declares and nothing has claimed.
    pub(super) fn unclaimed_keys<'n>(&self, node: Node<'n>, shape: &'static Shape) -> Vec<Node<'n>> {
        let keys = node.entries().map(|entry| entry.key);
        keys.filter(|key| !self.on_tape.claims.is_claimed(*key) && shape.declares(key.text())).collect()
    }
}
