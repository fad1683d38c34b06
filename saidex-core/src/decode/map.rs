//! Objects whose keys are data.

use std::collections::hash_map::Entry as Seen;

use foldhash::{HashMap, HashMapExt};

use super::{Decode, Decoded, Decoder};
use crate::issue::{Issue, IssueKind, Segment};
use crate::shape::Shape;
use crate::syntax::{Entry, MIXED_TEXT, Node};

impl Decoder<'_> {
    /// Decodes every entry. `insert` returns false if the map had the key already.
    pub(super) fn each_entry<K: Decode, V: Decode>(
        &mut self,
        node: Node<'_>,
        mut insert: impl FnMut(K, V) -> bool,
    ) -> Decoded<()> {
        let mut outcome = Ok(());
        for Entry { key, value } in self.distinct_entries(node, V::SHAPE)? {
            let mark = self.findings.mark();
            // A key is never altered.
            let strict = std::mem::replace(&mut self.strict, true);
            let decoded_key = self.value(key);
            self.strict = strict;
            match (decoded_key, self.value(value)) {
                (Ok(decoded_key), Ok(decoded)) => {
                    if !insert(decoded_key, decoded) {
                        outcome =
                            Err(self.fail(key, || Issue::of(IssueKind::Ambiguous, "means the same as another key")));
                    }
                }
                (Err(miss), _) | (_, Err(miss)) => outcome = Err(miss),
            }
            self.findings.within(mark, || Segment::written(key.text()));
        }
        outcome
    }

    /// The entries, each key once. A flattened map gets those that no field declares.
    fn distinct_entries<'n>(&mut self, node: Node<'n>, value_shape: &'static Shape) -> Decoded<Vec<Entry<'n>>> {
        let is_shared = self.on_tape.claims.is_shared(node);
        if !is_shared {
            self.expect_object(node)?;
        }
        let count = node.entries().count();
        let (mut distinct, mut seen) = (Vec::with_capacity(count), HashMap::with_capacity(count));
        for entry in node.entries() {
            let key = entry.key.text();
            if is_shared {
                let claims = &mut self.on_tape.claims;
                if claims.is_claimed(entry.key) || claims.any_declared(&mut |name| name == key) {
                    continue;
                }
                claims.claim(entry.key);
            }
            if key == MIXED_TEXT && entry.key.source() != key {
                let message = "holds text beside its entries: write a key that is no XML name as <entry key=\"..\">";
                self.fail(entry.value, || Issue::of(IssueKind::Type, message));
                continue;
            }
            match seen.entry(key) {
                Seen::Vacant(vacant) => {
                    vacant.insert(entry.value);
                    self.on_tape.gathered.remove(&entry.value.index);
                    distinct.push(entry);
                }
                Seen::Occupied(first) => {
                    let mark = self.findings.mark();
                    self.repeated(node, *first.get(), entry, value_shape);
                    self.findings.within(mark, || Segment::written(key));
                }
            }
        }
        Ok(distinct)
    }
}
