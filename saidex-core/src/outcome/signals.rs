//! What a run keeps about each value, from which its confidence is worked out.

use std::ops::Not;

use serde::{Deserialize, Serialize};

/// What a run has learnt of a value, apart from its flags, its repairs and its span.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Signals {
    /// How likely the model found it. For a required value, that is given that it wrote one and not null.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub probability: Option<f32>,
    /// How likely the model found null in place of a required value.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub null_probability: Option<f32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub votes: Option<Votes>,
    #[serde(skip_serializing_if = "Not::not")]
    pub is_revised: bool,
    /// Whether a cascade's stronger model wrote it, and whether the weaker one had written the same.
    #[serde(skip_serializing_if = "Not::not")]
    pub is_escalated: bool,
    #[serde(skip_serializing_if = "Not::not")]
    pub is_confirmed: bool,
    /// For an enum: whether the document has this variant's name, and whether it has another's.
    #[serde(skip_serializing_if = "Not::not")]
    pub is_named: bool,
    #[serde(skip_serializing_if = "Not::not")]
    pub has_named_rival: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Votes {
    pub agreeing: u32,
    pub cast: u32,
}

/// How a grounded value stands in its source.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Standing {
    pub candidates: Candidates,
    /// Whether its stretch is another field's too, or can as well be read as another date.
    #[serde(skip_serializing_if = "Not::not")]
    pub is_contested: bool,
    #[serde(skip_serializing_if = "Not::not")]
    pub has_odd_boundary: bool,
}

/// How many values of its kind the source has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Candidates {
    /// Any stretch can be a text.
    #[default]
    Countless,
    Several,
    One,
}

impl Standing {
    pub fn is_default(&self) -> bool {
        *self == Self::default()
    }
}
