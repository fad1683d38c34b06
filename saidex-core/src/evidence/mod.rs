//! Gathering what speaks for and against each value, apart from what the checks find.

mod ledger;
mod mentions;
mod merge;
mod rows;
mod survey;
mod tokens;

pub(crate) use ledger::{Ledger, Relation};
pub(crate) use merge::{least_support, merge};
pub(crate) use tokens::Probabilities;
