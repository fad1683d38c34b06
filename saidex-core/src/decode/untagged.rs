//! Enums whose variant is told by its content.
//!
//! The first variant that fits exactly wins, as in serde. Failing that, conversions are allowed,
//! and then all that fit must agree.

use super::tagged::Build;
use super::{Decoded, Decoder, Miss};
use crate::check::Note;
use crate::draft::{Draft, Edit, Origins};
use crate::issue::{Issue, IssueKind};
use crate::shape::{Shape, Style, Variant};
use crate::syntax::{Kind, MAX_DEPTH, Node};

/// Nested unions can take time exponential in their depth, so the tries are rationed by the
/// reply's size.
const TRIALS_PER_CELL: usize = 256;
const SPARE_TRIALS: usize = 1_000_000;

/// What trying one variant left behind, taken back off the decoder.
struct Trial<T> {
    value: Decoded<T>,
    fits: bool,
    notes: Vec<Note>,
    edits: Vec<(u32, Edit)>,
    claims: Vec<u32>,
}

impl<T> Trial<T> {
    fn issues(&self) -> impl Iterator<Item = &Issue> {
        self.notes.iter().filter_map(|note| if let Note::Issue(issue) = note { Some(issue) } else { None })
    }

    /// Whether the node is of this variant, and only fails its checks.
    fn only_fails_checks(&self) -> bool {
        let is_about_form = |issue: &Issue| matches!(issue.kind(), IssueKind::UnknownKey | IssueKind::Ambiguous);
        self.value.is_ok() && self.issues().next().is_some() && !self.issues().any(is_about_form)
    }

    fn only_fails_on_nulls(&self) -> bool {
        self.issues().next().is_some() && self.issues().all(|issue| issue.received() == Some("null"))
    }

    /// The lower, the likelier that the model meant this variant.
    fn distance(&self) -> usize {
        let weight = |issue: &Issue| match issue.kind() {
            _ if issue.path().is_root() => 1000,
            IssueKind::Missing | IssueKind::UnknownKey => 10,
            _ => 1,
        };
        self.issues().map(weight).reduce(usize::saturating_add).unwrap_or(usize::MAX)
    }
}

impl Decoder<'_> {
    /// Decodes an enum that has untagged variants.
    pub fn untagged<T>(&mut self, node: Node<'_>, shape: &'static Shape, build: Build<T>) -> Decoded<T> {
        let variants = shape.named().variants;
        // None stands for all the tagged variants, which come first.
        let untagged = (0..variants.len()).filter(|&index| variants[index].untagged).map(Some);
        let options = variants.first().filter(|first| !first.untagged).map(|_| None).into_iter().chain(untagged);
        let mut failed = Vec::new();
        for option in options.clone().filter(|option| !option.is_some_and(|index| cannot_be(node, &variants[index]))) {
            let trial = self.trial(node, shape, option, build, true)?;
            if trial.fits {
                return self.adopt_over(node, trial, &failed);
            }
            failed.push(trial);
        }
        // 50 is too large for `Small(u8)`: it must not become the text "50" of the next variant.
        if !self.strict && !failed.iter().any(Trial::only_fails_checks) {
            let trials = options.map(|option| self.trial(node, shape, option, build, false));
            let (mut fitting, rest): (Vec<_>, Vec<_>) =
                trials.collect::<Decoded<Vec<_>>>()?.into_iter().partition(|trial| trial.fits);
            failed = rest;
            if !fitting.is_empty() && !failed.iter().any(Trial::only_fails_checks) {
                let mut readings =
                    fitting.iter_mut().map(|trial| Draft::build(node, &mut trial.edits, &Origins::Unknown));
                let first = if readings.len() > 1 { readings.next() } else { None };
                if first.is_some_and(|first| readings.any(|other| other != first)) {
                    return Err(
                        self.fail(node, || Issue::of(IssueKind::Ambiguous, "fits more than one form once converted"))
                    );
                }
                return self.adopt_over(node, fitting.swap_remove(0), &failed);
            }
        }
        let nearest = failed.into_iter().min_by_key(|trial| (!trial.only_fails_checks(), trial.distance()));
        match nearest {
            Some(trial) if trial.only_fails_checks() || trial.distance() < 1000 => self.adopt(node, trial),
            _ => Err(Miss::Form),
        }
    }

    fn trial<T>(
        &mut self,
        node: Node<'_>,
        shape: &'static Shape,
        option: Option<usize>,
        build: Build<T>,
        strict: bool,
    ) -> Decoded<Trial<T>> {
        self.charge_trial_budget(node)?;
        let (mark, edits, claims) = (self.findings.mark(), self.on_tape.edits.len(), self.on_tape.claims.claim_count());
        let was_strict = std::mem::replace(&mut self.strict, strict);
        self.on_tape.no_list_coercion_at = node.index;
        self.open_trials += 1;
        let value = match option {
            Some(index) => build(index, node, self),
            None => self.tagged(node, shape, build),
        };
        self.open_trials -= 1;
        self.strict = was_strict;
        let leaves_keys = self.on_tape.claims.is_shared(node) && !self.unclaimed_keys(node, shape).is_empty();
        let trial = Trial {
            fits: value.is_ok() && !self.findings.has_faults_since(mark) && !leaves_keys,
            value,
            notes: self.findings.rewind(mark),
            edits: self.on_tape.edits.split_off(edits),
            claims: self.on_tape.claims.release(claims).collect(),
        };
        // A try that was cut short says nothing of its variant, so no other may win.
        if self.is_over_trial_budget(node) {
            self.charge_trial_budget(node)?;
        }
        Ok(trial)
    }

    fn is_over_trial_budget(&self, node: Node<'_>) -> bool {
        self.trials > SPARE_TRIALS + TRIALS_PER_CELL * node.tape_len() as usize
    }

    fn charge_trial_budget(&mut self, node: Node<'_>) -> Decoded<()> {
        // A try costs as much as the node is large.
        let cost = (node.end() - node.index) as usize;
        self.trials = if self.open_trials > 2 * MAX_DEPTH { usize::MAX } else { self.trials.saturating_add(cost) };
        if self.is_over_trial_budget(node) {
            return Err(self.fail(node, || {
                Issue::of(IssueKind::Limit, "untagged unions nested this deeply take too long to tell apart")
            }));
        }
        Ok(())
    }

    /// A null that rules out another variant says more than an omitted key, so it is kept.
    fn adopt_over<T>(&mut self, node: Node<'_>, mut trial: Trial<T>, failed: &[Trial<T>]) -> Decoded<T> {
        if self.omits_nulls && failed.iter().any(Trial::only_fails_on_nulls) {
            trial.edits.retain(|(_, edit)| !matches!(edit, Edit::Omit));
        }
        self.adopt(node, trial)
    }

    fn adopt<T>(&mut self, node: Node<'_>, trial: Trial<T>) -> Decoded<T> {
        let is_unexplained = !trial.fits && trial.issues().next().is_none();
        for note in trial.notes {
            match note {
                Note::Issue(issue) => self.findings.report(|| issue),
                note => self.findings.notes.push(note),
            }
        }
        self.on_tape.edits.extend(trial.edits);
        trial.claims.into_iter().for_each(|key| self.on_tape.claims.claim(node.at(key)));
        if is_unexplained { Err(Miss::Form) } else { trial.value.map_err(|_| Miss::Reported) }
    }
}

/// Whether the variant holds one scalar that the node plainly is not. A try would word an issue for nothing.
fn cannot_be(node: Node<'_>, variant: &Variant) -> bool {
    let ([field], Style::Newtype) = (variant.fields, variant.style) else { return false };
    let own_kind = match (field.shape)() {
        Shape::Integer(..) | Shape::Number => Kind::Number,
        Shape::Text(_) => Kind::Text,
        _ => return false,
    };
    node.kind() != own_kind && matches!(node.kind(), Kind::Number | Kind::Text | Kind::List | Kind::Object)
}
