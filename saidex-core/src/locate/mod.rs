//! Finding the one answer in a reply.
//!
//! Whatever could be an attempt at the answer is decoded. All attempts must succeed and agree, so
//! neither a draft nor a broken correction is ever passed over.

mod candidates;
mod echo;
mod envelope;
mod example;
mod incremental;
mod label;
mod layout;
mod outside;
mod wrapper;

use std::ops::Range;

use candidates::{Candidate, Role};
pub(crate) use incremental::IncrementalReader;

use crate::check::CheckReport;
use crate::decode::{Decoder, ReadOptions, mentions};
use crate::draft::{LazyDraft, Origins};
use crate::issue::{Issue, IssueKind, Repair, RepairKind};
use crate::shape::Shape;
use crate::syntax::{MAX_REPLY_BYTES, Node, Scan, Syntax, View};

/// What reading a reply found, apart from the value.
#[derive(Debug)]
pub(crate) struct Answer {
    pub report: CheckReport,
    /// The one answer, whether or not it passed. None if there was not just one.
    pub draft: Option<LazyDraft>,
}

/// Decodes a node, and says whether it gave a value. If the flag is set, that is the value to keep.
type Attempt<'f> = dyn FnMut(Node<'_>, &mut Decoder<'_>, bool) -> bool + 'f;

pub(crate) fn no_answer() -> Issue {
    Issue::of(IssueKind::NoAnswer, "the reply holds no answer in the form asked for")
}

pub(crate) fn read(
    text: &str,
    shape: &'static Shape,
    options: &ReadOptions<'_>,
    attempt: &mut Attempt<'_>,
) -> Result<Answer, Issue> {
    if text.len() > MAX_REPLY_BYTES {
        return Err(Issue::of(IssueKind::Limit, format!("the reply is longer than {} MiB", MAX_REPLY_BYTES >> 20)));
    }
    let mut scan = Scan::new(options.syntax, options.wrapper.unwrap_or_default(), text.len());
    scan.advance(text, true).map_err(|fault| fault.to_issue(text))?;
    if let Some(only) = candidates::whole_reply(&scan, text, options) {
        return CandidateReader { view: View::new(text, &scan.tape), shape, options }.sole(&only, attempt);
    }
    let found = candidates::find(&mut scan, text, shape, options)?;
    let reader = CandidateReader { view: View::new(text, &scan.tape), shape, options };
    let (mut answer, span) = reader.agreed(&found, attempt)?;
    outside::check(text, &scan.pieces, &found, shape, options.syntax).map_err(|fault| fault.to_issue(text))?;
    let is_example = |first: &Candidate, context| {
        shape.innermost_item().is_keyed()
            && example::is_example(text, span.clone(), reader.view.node(first.node), context)
    };
    if found
        .iter()
        .find(|candidate| candidate.span == span)
        .zip(options.context)
        .is_some_and(|(first, context)| is_example(first, context))
    {
        return Err(Issue::of(
            IssueKind::NoAnswer,
            "the reply holds only an example: give the answer alone, with nothing around it",
        ));
    }
    let surroundings =
        [0..span.start, span.end..text.len()].into_iter().filter(|around| !text[around.clone()].trim().is_empty());
    answer.report.repairs.extend(surroundings.map(|around| written(RepairKind::Surroundings, text, around)));
    Ok(answer)
}

fn written(kind: RepairKind, text: &str, span: Range<usize>) -> Repair {
    Repair::of_text(kind, span.start, text[span].to_owned())
}

struct CandidateReader<'a> {
    view: View<'a>,
    shape: &'static Shape,
    options: &'a ReadOptions<'a>,
}

impl CandidateReader<'_> {
    /// Reads the only candidate.
    fn sole(&self, candidate: &Candidate, attempt: &mut Attempt<'_>) -> Result<Answer, Issue> {
        self.decode(candidate, attempt, true, false)
    }

    /// The answer on which all candidates agree, and where its first copy stands.
    fn agreed(&self, candidates: &[Candidate], attempt: &mut Attempt<'_>) -> Result<(Answer, Range<usize>), Issue> {
        let is_answer = |candidate: &&Candidate| candidate.role != Role::Rival;
        if let [only] = candidates {
            let answer = Some(only).filter(is_answer).ok_or_else(no_answer)?;
            return Ok((self.sole(answer, attempt)?, only.span.clone()));
        }
        let tree = |answer: &Answer| answer.draft.as_ref()?.tree();
        let mut agreed: Option<(Answer, Range<usize>)> = None;
        let last_answer = candidates.iter().rfind(is_answer);
        let rivals = candidates.iter().filter(|candidate| !is_answer(candidate));
        for candidate in candidates.iter().filter(is_answer).chain(rivals) {
            // A template that happens to fit the type is still one, if an answer follows it.
            if last_answer.is_some_and(|last| candidate.span.start < last.span.start) && self.is_template(candidate) {
                continue;
            }
            let next = match self.decode(candidate, attempt, agreed.is_none(), true) {
                Ok(next) if next.report.rejection.is_none() => next,
                _ if candidate.role != Role::Answer || self.is_template(candidate) => continue,
                failed => return Ok((Answer { draft: None, ..failed? }, candidate.span.clone())),
            };
            match &mut agreed {
                None if candidate.role == Role::Rival => break,
                None => agreed = Some((next, candidate.span.clone())),
                Some((first, _)) if tree(first).is_some_and(|first| Some(first) == tree(&next)) => {
                    first.report.repairs.push(written(RepairKind::Repeat, self.view.text, candidate.span.clone()));
                }
                Some(_) => {
                    return Err(Issue::of(
                        IssueKind::Ambiguous,
                        "the reply holds more than one answer: give exactly one",
                    ));
                }
            }
        }
        agreed.ok_or_else(no_answer)
    }

    fn is_template(&self, candidate: &Candidate) -> bool {
        echo::is_template(&self.view.text[candidate.span.clone()], self.options.syntax == Syntax::Xml)
    }

    fn decode(
        &self,
        candidate: &Candidate,
        attempt: &mut Attempt<'_>,
        keep: bool,
        to_compare: bool,
    ) -> Result<Answer, Issue> {
        let outer = self.view.node(candidate.node);
        let mut decoder = Decoder::new(&ReadOptions { omits_nulls: to_compare, ..*self.options });
        let (root, is_decoded) =
            wrapper::decode_within(outer, self.shape, self.options, &mut decoder, &mut |root, decoder| {
                attempt(root, decoder, keep)
            })?;
        let attempt = self.options.attempt.or(to_compare.then_some(0));
        let from = |offset| attempt.map(|attempt| Origins::Reply { attempt, offset });
        let (mut report, converted) = decoder.finish(root, from(0).as_ref());
        let draft =
            converted.or_else(|| from(root.offset()).map(|origins| LazyDraft { json: root.source().into(), origins }));
        // A flattened map would take in our own schema without a repair.
        let holds_own_fields = || outer.get("properties").is_some_and(|inner| mentions(inner, self.shape));
        let is_doubtful = !report.repairs.is_empty()
            || report.rejection.is_some()
            || (holds_own_fields() && self.shape.keeps_other_keys());
        if is_doubtful && echo::is_schema(outer, self.shape) {
            return Err(Issue::of(IssueKind::NoAnswer, "the reply is a schema: give the values in its place"));
        }
        if report.rejection.is_none() && !is_decoded {
            return Err(no_answer());
        }
        let syntax_repairs = self.view.tape.repairs_in(self.view.text, candidate.span.clone());
        if candidate.span.len() < self.view.text.len() {
            report.repairs.reserve(syntax_repairs.len() + 2);
        }
        report.repairs.extend(candidate.repair.map(|kind| written(kind, self.view.text, candidate.span.clone())));
        report.repairs.extend(syntax_repairs);
        Ok(Answer { report, draft })
    }
}
