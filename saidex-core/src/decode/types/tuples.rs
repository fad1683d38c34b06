use std::fmt;

use crate::check::Findings;
use crate::decode::{DebugPartial, Decode, Decoded, Decoder, Previewer};
use crate::shape::Shape;
use crate::syntax::{Kind, Node};

macro_rules! tuple {
    ($len:literal: $($position:tt $item:ident)*) => {
        #[diagnostic::do_not_recommend]
        impl<$($item: Decode),*> Decode for ($($item,)*) {
            type Partial = ($(Option<$item::Partial>,)*);
            const SHAPE: &'static Shape = &Shape::Tuple(&[$($item::wire_shape),*]);

            fn decode_node(node: Node<'_>, decoder: &mut Decoder<'_>) -> Decoded<Self> {
                let mut nodes = [node.absent(); $len];
                decoder.tuple(node, $len, &mut nodes)?;
                let items = ($({
                    let mark = decoder.findings.mark();
                    let item = decoder.value::<$item>(nodes[$position]);
                    decoder.findings.within(mark, || $position.into());
                    item
                },)*);
                Ok(($(items.$position?,)*))
            }

            fn check_value(&self, findings: &mut Findings<'_>) {$(
                let mark = findings.mark();
                self.$position.check_value(findings);
                findings.within(mark, || $position.into());
            )*}

            fn preview_node(slot: &mut Option<Self::Partial>, node: Node<'_>, previewer: &mut Previewer) {
                if !matches!(node.kind(), Kind::List | Kind::Element) {
                    return;
                }
                let is_started = slot.is_some();
                let items = slot.get_or_insert_default();
                previewer.walk(node, is_started, &mut |member, previewer| {
                    match member.position {
                        $($position => $item::preview_node(&mut items.$position, member.value, previewer),)*
                        _ => {}
                    }
                    true
                });
            }

            fn show_partial(partial: &Self::Partial, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.debug_tuple("")$(.field(&DebugPartial(partial.$position.as_ref(), $item::show_partial)))*.finish()
            }
        }
    };
}

tuple!(1: 0 A);
tuple!(2: 0 A 1 B);
tuple!(3: 0 A 1 B 2 C);
tuple!(4: 0 A 1 B 2 C 3 D);
tuple!(5: 0 A 1 B 2 C 3 D 4 E);
tuple!(6: 0 A 1 B 2 C 3 D 4 E 5 F);
tuple!(7: 0 A 1 B 2 C 3 D 4 E 5 F 6 G);
tuple!(8: 0 A 1 B 2 C 3 D 4 E 5 F 6 G 7 H);
