use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;
use std::num::NonZero;
use std::sync::Arc;

use crate::decode::{Decode, Decoded, Decoder, Previewer};
use crate::issue::{Issue, IssueKind};
use crate::shape::{Format, Shape};
use crate::syntax::Node;

leaf!((), Shape::Null, |node, decoder| decoder.unit(node));
leaf!(bool, Shape::Bool, |node, decoder| decoder.boolean(node));
leaf!(f32, Shape::Number, |node, decoder| decoder.float(node, f64::from(1 << f32::MANTISSA_DIGITS)));
leaf!(f64, Shape::Number, |node, decoder| decoder.float(node, (1_u64 << f64::MANTISSA_DIGITS) as f64));
leaf!(char, Shape::Text(&Format { name: "character", chars: Some(1), ..Format::PLAIN }), |node, decoder| {
    decoder.text(node)?.parse().map_err(|_| decoder.mismatch(node, || "one character".into()))
});

macro_rules! integers {
    ($($ty:ty),*) => {$(
        leaf!($ty, Shape::Integer(<$ty>::MIN as i128, <$ty>::MAX as u128), |node, decoder| {
            decoder.integer(node, Self::MIN, Self::MAX)
        });
    )*};
}
integers!(i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize);

macro_rules! positive_integers {
    ($($ty:ty),*) => {$(
        leaf!(NonZero<$ty>, Shape::Integer(1, <$ty>::MAX as u128), |node, decoder| {
            let zero = || Issue::expecting(IssueKind::Range, "a number >= 1".into());
            Self::new(<$ty>::decode_node(node, decoder)?).ok_or_else(|| decoder.fail(node, zero))
        });
    )*};
}
positive_integers!(u8, u16, u32, u64, u128, usize);

macro_rules! texts {
    ($($ty:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl Decode for $ty {
            type Partial = String;
            const SHAPE: &'static Shape = &Shape::Text(&Format::PLAIN);

            #[inline(always)]
            fn decode_node(node: Node<'_>, decoder: &mut Decoder<'_>) -> Decoded<Self> {
                decoder.text(node).map(|text| text.to_owned().into())
            }

            fn as_key(&self) -> Option<String> {
                Some(self.to_string())
            }

            fn preview_node(slot: &mut Option<String>, node: Node<'_>, previewer: &mut Previewer) {
                previewer.text(slot, node);
            }

            fn show_partial(partial: &String, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                fmt::Debug::fmt(partial, f)
            }
        }
    )*};
}
texts!(String, Box<str>, Arc<str>, Cow<'static, str>);

/// Null or nothing at all, so that a marker field can be left out.
#[diagnostic::do_not_recommend]
impl<T: ?Sized + Send + Sync + 'static> Decode for PhantomData<T> {
    const SHAPE: &'static Shape = &Shape::Option(|| &Shape::Null);
    previewed_whole!();

    fn decode_node(node: Node<'_>, decoder: &mut Decoder<'_>) -> Decoded<Self> {
        decoder.unit(node).map(|()| PhantomData)
    }
}
