//! Types of our own for answers that cite their source, or say that there is none.

use serde::{Deserialize, Serialize};

use crate::check::Note;
use crate::decode::{Decode, Decoded, Decoder};
use crate::ground::{Claim, verify};
use crate::shape::{Grounding, Matching, Shape};
use crate::source::Context;
use crate::syntax::Node;

/// A value, or the model's word that the text does not have it.
#[derive(Clone, Debug, PartialEq, Eq, saidex_derive::Extract, Serialize, Deserialize)]
#[extract(crate = crate, description = "")]
#[serde(rename_all = "snake_case")]
pub enum Maybe<T> {
    /// The text has it.
    Found(T),
    /// The text does not have it. Say why.
    NotFound(#[extract(grounded(off))] String),
}

impl<T> Maybe<T> {
    /// The value, or the reason why there is none.
    ///
    /// # Errors
    ///
    /// If the model found none.
    pub fn into_result(self) -> Result<T, String> {
        match self {
            Self::Found(value) => Ok(value),
            Self::NotFound(reason) => Err(reason),
        }
    }
}

/// A reference to a passage of the input, or to a tool whose result was used.
///
/// It is always checked: the passage must have been supplied, and must hold the quote. A miss is
/// asked again, or only flagged under `#[extract(grounded(flag))]`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Citation {
    /// The name of the passage or tool.
    pub source: String,
    /// Words from it.
    pub quote: Option<String>,
}

#[derive(saidex_derive::Extract)]
#[extract(crate = crate, grounded(off))]
#[serde(rename = "Citation")]
struct Written {
    /// The id of the document, or the name of the tool.
    source: String,
    /// Its own words.
    quote: Option<String>,
}

const CHECKED: Grounding = Grounding { matching: Matching::Normalised, ..Grounding::OFF };

impl Citation {
    /// Whether the passage was supplied, and holds the quote.
    pub fn is_supported(&self, context: &Context) -> bool {
        verify(vec![self.claim(CHECKED)], context).iter().all(Result::is_ok)
    }

    fn claim(&self, grounding: Grounding) -> Claim {
        Claim::citation(&self.source, self.quote.as_deref(), grounding)
    }
}

#[diagnostic::do_not_recommend]
impl Decode for Citation {
    const SHAPE: &'static Shape = Written::SHAPE;
    previewed_whole!();

    fn decode_node(node: Node<'_>, decoder: &mut Decoder<'_>) -> Decoded<Self> {
        let outer = decoder.grounding;
        let citation = Written::decode_node(node, decoder).map(|Written { source, quote }| Self { source, quote })?;
        if decoder.findings.context_for("citation").is_some() {
            let claim = citation.claim(if outer.matching == Matching::Off { CHECKED } else { outer });
            decoder.findings.notes.push(Note::Claim(Box::new(claim)));
        }
        Ok(citation)
    }
}
