//! The ways from a rejected draft to a better one. Nothing here calls a model or checks a value.

mod amend;
mod compare;
mod patch;
mod salvage;
mod steering;

pub(crate) use amend::amended;
pub(crate) use compare::{Comparison, is_shorter};
pub(crate) use patch::{Patch, withdrawable_around};
pub(crate) use salvage::without_bad_items;
pub(crate) use steering::Refusals;

use crate::issue::{Repair, RepairKind};

/// Whether the repair is a step from one answer to the next, and so outlasts the reply that it was made in.
pub(crate) fn is_revision(repair: &Repair) -> bool {
    matches!(repair.kind, RepairKind::Patched | RepairKind::Revised | RepairKind::Outvoted)
}
