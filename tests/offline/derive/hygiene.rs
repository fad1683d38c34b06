//! Code that must compile, whatever surrounds it.
#![deny(warnings, missing_docs)]

use crate::support::verdict::value;

#[no_implicit_prelude]
mod no_prelude {
    #[derive(::saidex::Extract)]
    #[serde(tag = "t")]
    pub enum Bare<T> {
        Full {
            #[extract(len = 1.., pattern = "a", trim)]
            text: ::std::string::String,
            #[serde(default)]
            #[extract(range = 0..=2)]
            number: u8,
            inner: T,
        },
    }
}

#[expect(dead_code, non_camel_case_types, reason = "these exist only to shadow")]
mod shadowed {
    pub struct Ok;
    pub struct Some;
    pub struct None;
    pub struct Err;
    pub struct Default;
    pub struct String;
    pub struct usize;
    pub type Result = ();
    mod core {}
    mod std {}
    mod serde {}

    /// Not the standard one, so a field of this type is required.
    #[derive(Debug, saidex::Extract)]
    pub struct Option {
        pub strike: u8,
    }

    #[derive(Debug, saidex::Extract)]
    pub enum Date {
        Partial,
        Error(Option),
    }

    #[derive(Debug, saidex::Extract)]
    pub struct Trade {
        pub option: Option,
        pub node: Maybe,
    }

    pub type Maybe = ::core::option::Option<Date>;
}

mod renamed {
    pub use ::saidex as elsewhere;

    #[derive(elsewhere::Extract)]
    #[extract(crate = crate::derive::hygiene::renamed::elsewhere)]
    pub struct Raw {
        pub r#type: u8,
        #[cfg(any())]
        pub absent: NoSuchType,
        #[cfg_attr(all(), serde(rename = "n"), extract(range = 1..))]
        #[doc = concat!("Made ", "by a macro.")]
        pub number: u8,
    }
}

macro_rules! made {
    ($name:ident, $field:ident: $ty:ty, $range:expr, $hook:path) => {
        #[derive(Debug, saidex::Extract)]
        struct $name {
            #[extract(len = $range, validate = $hook)]
            $field: $ty,
        }
    };
}
made!(Made, text: Option<String>, 2.., accept);

fn accept<T>(_: &T) -> Result<(), saidex::Issue> {
    Ok(())
}

#[derive(saidex::Extract)]
struct Everything<I: Iterator, Unit, const N: usize, T = u8>
where
    T: Copy,
{
    item: I::Item,
    array: [T; N],
    #[serde(skip)]
    unit: std::marker::PhantomData<Unit>,
    more: Vec<Self>,
}

#[derive(saidex::Extract)]
#[extract(bound = "K: saidex::Extract + Ord")]
struct Bounded<K>(std::collections::BTreeSet<K>);

#[derive(saidex::Extract)]
struct Old {
    #[deprecated]
    gone: u8,
}

/// A public type with a private part, and with a `decode` of its own.
#[derive(saidex::Extract)]
pub struct Public(Private);

#[derive(saidex::Extract)]
struct Private(u8);

trait OtherCodec {
    fn decode() -> u8 {
        7
    }
}

impl OtherCodec for Public {}

#[test]
fn all_of_it_reads() {
    let no_prelude::Bare::Full { text, number, inner } =
        value::<no_prelude::Bare<bool>>(r#"{"t": "Full", "text": " a", "inner": true}"#);
    assert_eq!((&*text, number, inner), ("a", 0, true));

    assert_eq!(value::<shadowed::Trade>(r#"{"option": {"strike": 1}}"#).option.strike, 1);
    assert!(saidex::parse::<shadowed::Trade>(r#"{"node": "Partial"}"#).is_err());

    let raw: renamed::Raw = value(r#"{"type": 1, "n": 2}"#);
    assert_eq!((raw.r#type, raw.number), (1, 2));
    assert!(saidex::prompt_schema::<renamed::Raw>().contains("Made by a macro."));

    assert_eq!(value::<Made>(r#"{"text": "ab"}"#).text.unwrap(), "ab");
    assert!(saidex::parse::<Made>(r#"{"text": "a"}"#).is_err());

    struct NotExtract;
    let all: Everything<std::ops::Range<u8>, NotExtract, 1> = value(r#"{"item": 1, "array": [2], "more": []}"#);
    assert_eq!((all.item, all.array, all.more.len()), (1, [2], 0));

    assert_eq!(value::<Bounded<u8>>("[1]").0.len(), 1);
    assert!(saidex::parse::<Old>(r#"{"gone": 1}"#).is_ok());
    assert_eq!((value::<Public>("3").0.0, Public::decode()), (3, 7));
}
