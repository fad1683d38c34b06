use super::{Entry, Kind, MAX_REPLY_BYTES, Node, with_root};
use crate::spelling::number;

/// A longer number is compared as it is spelt, or each repeat of its key would read it again.
const MAX_NUMBER_BYTES: usize = 1000;

/// Whether two texts are equal, or are JSON that says the same.
pub(crate) fn same_json(a: Option<&str>, b: Option<&str>) -> bool {
    let (Some(a), Some(b)) = (a, b) else { return false };
    if a == b || a.len() + b.len() > 2 * MAX_REPLY_BYTES {
        return a == b;
    }
    let are_alike = with_root(&format!("[{a},{b}]"), |pair| {
        let mut both = pair.items();
        Some(both.next()?.says_the_same(both.next()?, true) && both.next().is_none())
    });
    are_alike == Some(true)
}

impl Node<'_> {
    /// Whether two values say the same, apart from spelling and the order of keys. Unless
    /// `by_value`, numbers must be spelt alike, since they may be read as text.
    pub(crate) fn says_the_same(self, other: Node<'_>, by_value: bool) -> bool {
        if self.end() - self.index != other.end() - other.index {
            return false;
        }
        match (self.kind(), other.kind()) {
            (Kind::List, Kind::List) => self.items().zip(other.items()).all(|(a, b)| a.says_the_same(b, by_value)),
            (Kind::Object, Kind::Object) | (Kind::Element, Kind::Element) => {
                let mut pairs = sorted_entries(self).into_iter().zip(sorted_entries(other));
                pairs.all(|(a, b)| a.key.text() == b.key.text() && a.value.says_the_same(b.value, by_value))
            }
            (Kind::Number, Kind::Number)
                if by_value && self.text().len().max(other.text().len()) <= MAX_NUMBER_BYTES =>
            {
                self.text() == other.text()
                    || number::plain(self.text()).is_some_and(|plain| Some(plain) == number::plain(other.text()))
            }
            (Kind::Number, Kind::Number) => self.text() == other.text(),
            (Kind::Text | Kind::Word | Kind::Markup, Kind::Text | Kind::Word | Kind::Markup) => {
                self.text() == other.text()
            }
            (a, b) => a == b && matches!(a, Kind::Null | Kind::True | Kind::False),
        }
    }
}

/// The sort is stable, so repeated XML elements keep their order.
fn sorted_entries(node: Node<'_>) -> Vec<Entry<'_>> {
    let mut entries: Vec<_> = node.entries().collect();
    entries.sort_by_key(|entry| entry.key.text());
    entries
}
