use crate::ground::{Claim, verify};
use crate::issue::{Issue, MAX_ISSUES, Path, PathSet, Rejection, Repair, Segment, SkippedCheck};
use crate::outcome::Span;
use crate::shape::{Named, Style, Tagging, Variant};
use crate::source::Context;

/// How many issues are kept for a salvage, which needs them all.
const MAX_SALVAGED_ISSUES: usize = 100_000;

/// All that one pass over a value has found.
///
/// A note starts with an empty path. Each parent puts its own step in front on the way out, so a
/// value with nothing to note builds no path.
#[derive(Debug)]
pub struct Findings<'c> {
    pub(crate) notes: Vec<Note>,
    /// Counts the issues past the limit too.
    pub(super) faults: usize,
    /// The count just after the last fault past the limit that was not a failed check.
    last_unlisted: usize,
    max_issues: usize,
    pub(super) context: Option<&'c Context>,
    pub(crate) has_omissions: bool,
}

#[derive(Debug)]
pub(crate) enum Note {
    Issue(Issue),
    Flag(Issue),
    Repair(Repair),
    Skipped(SkippedCheck),
    Claim(Box<Claim>),
    /// From here on, the items of this value may stand in another order than in the reply.
    Reordered(Path),
    /// An invariant failed on this value, and any part of it may be why.
    Inconsistent(Path),
}

/// How much had been found at some moment.
#[derive(Clone, Copy, Debug)]
pub struct Mark {
    pub(crate) notes: usize,
    faults: usize,
}

/// The notes of a pass, by sort.
#[derive(Clone, Debug, Default)]
pub(crate) struct CheckReport {
    pub rejection: Option<Rejection>,
    pub repairs: Vec<Repair>,
    pub skipped: Vec<SkippedCheck>,
    pub flags: Vec<Issue>,
    pub spans: Vec<Span>,
    /// Each value that grounding refused, also past the limit on issues.
    pub ungrounded: Vec<Path>,
    /// The values whose items may stand in another order than in the reply.
    pub reordered: PathSet,
    /// The values on which an invariant failed.
    pub inconsistent: PathSet,
    /// Whether the answer may leave out fields that the value has.
    pub has_omissions: bool,
}

impl CheckReport {
    pub fn issues(&self) -> &[Issue] {
        self.rejection.as_ref().map_or(&[], Rejection::issues)
    }

    /// Adds what a later check found.
    pub fn add(&mut self, issue: Issue) {
        match &mut self.rejection {
            _ if issue.is_flag() => self.flags.push(issue),
            Some(rejection) => rejection.issues.push(issue),
            None => self.rejection = Some(issue.into()),
        }
    }
}

impl From<Issue> for CheckReport {
    fn from(issue: Issue) -> Self {
        Self { rejection: Some(issue.into()), ..Self::default() }
    }
}

impl Note {
    fn path_mut(&mut self) -> &mut Path {
        match self {
            Self::Issue(issue) | Self::Flag(issue) => issue.path_mut(),
            Self::Claim(claim) => &mut claim.path,
            Self::Repair(Repair { path, .. }) | Self::Skipped(SkippedCheck { path, .. }) => path,
            Self::Reordered(path) | Self::Inconsistent(path) => path,
        }
    }
}

impl<'c> Findings<'c> {
    pub(crate) fn new(context: Option<&'c Context>, keeps_all_issues: bool) -> Self {
        let max_issues = if keeps_all_issues { MAX_SALVAGED_ISSUES } else { MAX_ISSUES };
        Self { notes: Vec::new(), faults: 0, last_unlisted: 0, max_issues, context, has_omissions: false }
    }

    /// The present moment.
    #[inline]
    pub fn mark(&self) -> Mark {
        Mark { notes: self.notes.len(), faults: self.faults }
    }

    pub(crate) fn has_faults_since(&self, mark: Mark) -> bool {
        self.faults > mark.faults
    }

    #[inline]
    pub(crate) fn has_notes_since(&self, mark: Mark) -> bool {
        self.notes.len() > mark.notes
    }

    #[cold]
    pub(crate) fn report(&mut self, issue: impl FnOnce() -> Issue) {
        self.fail_check(issue);
        if self.faults > self.max_issues {
            self.last_unlisted = self.faults;
        }
    }

    /// Reports what a limit or a hook found, which can be withdrawn and checked again.
    #[cold]
    pub(super) fn fail_check(&mut self, issue: impl FnOnce() -> Issue) {
        if self.faults < self.max_issues {
            self.notes.push(Note::Issue(issue()));
        }
        self.faults += 1;
    }

    /// Notes what a hook or a search found, which may be only a flag.
    pub(crate) fn note(&mut self, issue: Issue) {
        if issue.is_flag() { self.notes.push(Note::Flag(issue)) } else { self.fail_check(|| issue) }
    }

    /// Notes that later checks see the items of this value in an order of its own.
    pub(crate) fn reordered(&mut self) {
        self.notes.push(Note::Reordered(Path::default()));
    }

    /// Takes back the notes since `mark`.
    pub(crate) fn rewind(&mut self, mark: Mark) -> Vec<Note> {
        (self.faults, self.last_unlisted) = (mark.faults, self.last_unlisted.min(mark.faults));
        self.notes.split_off(mark.notes)
    }

    /// Takes back what limits and hooks have found since `mark`.
    pub(crate) fn withdraw_checks(&mut self, mark: Mark) {
        // The value is rejected anyway, and without these it would be for no reason that is listed.
        if self.last_unlisted > mark.faults {
            return;
        }
        self.faults = self.faults.min(self.max_issues.max(mark.faults));
        let stale =
            self.notes.extract_if(mark.notes.., |note| matches!(note, Note::Issue(issue) if issue.is_failed_check()));
        self.faults -= stale.count();
    }

    /// Puts a step in front of each path noted since `mark`.
    #[inline]
    pub(crate) fn within(&mut self, mark: Mark, step: impl FnOnce() -> Segment) {
        if self.has_notes_since(mark) {
            self.prepend(mark, &step());
        }
    }

    #[cold]
    fn prepend(&mut self, mark: Mark, step: &Segment) {
        self.notes[mark.notes..].iter_mut().for_each(|note| note.path_mut().prepend(step.clone()));
    }

    /// Places the notes since `mark` in a field.
    pub fn within_field(&mut self, mark: Mark, variant: &Variant, position: usize) {
        let field = &variant.fields[position];
        match variant.style {
            Style::Struct if !field.flatten => self.within(mark, || field.name.into()),
            Style::Tuple => self.within(mark, || position.into()),
            _ => {}
        }
    }

    /// Places the notes since `mark` in the content of a variant.
    pub fn within_variant(&mut self, mark: Mark, named: &Named, index: usize) {
        let variant = &named.variants[index];
        match named.tagging {
            Tagging::External if !variant.untagged => self.within(mark, || variant.name.into()),
            Tagging::Adjacent(_, content) if !variant.untagged => self.within(mark, || content.into()),
            _ => {}
        }
    }

    /// Ends the pass, looking for what it claimed to be in the source.
    pub(crate) fn into_report(mut self) -> CheckReport {
        let (mut report, mut issues) =
            (CheckReport { has_omissions: self.has_omissions, ..CheckReport::default() }, Vec::new());
        if self.notes.is_empty() && self.faults == 0 {
            return report;
        }
        for note in &mut self.notes {
            match note {
                Note::Reordered(path) => report.reordered.insert(std::mem::take(path)),
                Note::Issue(issue) | Note::Flag(issue) => issue.leave_out_positions(&report.reordered),
                _ => {}
            }
        }
        let claims = self.notes.extract_if(.., |note| matches!(note, Note::Claim(_)));
        let claims: Vec<_> =
            claims.filter_map(|note| if let Note::Claim(claim) = note { Some(*claim) } else { None }).collect();
        for verdict in
            self.context.filter(|_| !claims.is_empty()).map(|context| verify(claims, context)).into_iter().flatten()
        {
            match verdict {
                Ok((mut span, flag)) => {
                    flag.into_iter().for_each(|flag| self.note(flag));
                    report.reordered.cut_positions(&mut span.path);
                    report.spans.push(span);
                }
                Err(issue) => {
                    report.ungrounded.extend((!issue.is_flag()).then(|| issue.path().clone()));
                    self.note(issue);
                }
            }
        }
        for note in self.notes {
            match note {
                Note::Issue(issue) => issues.push(issue),
                Note::Flag(issue) => report.flags.push(issue),
                Note::Repair(repair) => report.repairs.push(repair),
                Note::Skipped(check) => report.skipped.push(check),
                Note::Inconsistent(path) => report.inconsistent.insert(path),
                Note::Claim(_) | Note::Reordered(_) => {}
            }
        }
        report.rejection = (self.faults > 0).then(|| Rejection { omitted: self.faults - issues.len(), issues });
        report
    }
}
