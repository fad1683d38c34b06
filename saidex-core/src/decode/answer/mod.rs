//! Finding the one answer in a reply.
//!
//! Whatever could be an attempt at the answer is decoded. All attempts must succeed and agree, so
//! neither a draft nor a broken correction is ever passed over.

mod candidates;
mod echo;
mod label;
mod layout;
mod outside;

use std::ops::Range;

use candidates::{Candidate, Role};

use super::{Decode, Decoder, canonical, wrapper};
use crate::check::{Context, Record};
use crate::issue::{Issue, IssueKind, Path, Repair, RepairKind};
use crate::reply::{Kind, MAX_REPLY_BYTES, Node, Scan, Syntax, View, same_json, with_root};
use crate::shape::Shape;
use crate::spelling::Locale;

/// How a reply is to be read.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Reading<'a> {
    pub syntax: Syntax,
    /// The key or root element that the request asked the answer to be put in.
    pub wrapper: Option<&'a str>,
    pub strict: bool,
    pub locale: Locale,
    pub context: Option<&'a Context>,
    pub keeps_json: bool,
}

/// What reading a reply found, apart from the value.
#[derive(Debug, Default)]
pub(crate) struct Answer {
    pub record: Record,
    /// The one answer as clean JSON, whether or not it passed. None if there was not just one.
    pub json: Option<String>,
}

impl From<Issue> for Answer {
    fn from(issue: Issue) -> Self {
        Self { record: Record { rejection: Some(issue.into()), ..Record::default() }, json: None }
    }
}

/// Decodes a node. If the flag is set, the value is the one to keep.
type Attempt<'f> = dyn FnMut(Node<'_>, &mut Decoder<'_>, bool) -> bool + 'f;

/// The value may be there although it was rejected.
pub(crate) fn read_answer<T: Decode>(reply: &str, reading: &Reading<'_>) -> (Option<T>, Answer) {
    let mut value = None;
    let read = read(reply, T::SHAPE, reading, &mut |node, decoder, keep| {
        let decoded = decoder.value(node).ok();
        let is_decoded = decoded.is_some();
        if keep {
            value = decoded;
        }
        is_decoded
    });
    match read {
        Ok(answer) => (value.filter(|_| answer.json.is_some() || answer.record.rejection.is_none()), answer),
        Err(issue) => (None, issue.into()),
    }
}

/// Whether two clean answers say the same, where a null may stand for an omitted key.
pub(crate) fn same_answer<T: Decode>(a: &str, b: &str) -> bool {
    let without_nulls = |json| {
        with_root(json, |root| {
            let mut decoder = Reading::default().decoder();
            decoder.omits_nulls = true;
            decoder.value::<T>(root).ok().map(|_| decoder.json(root))
        })
    };
    same_json(Some(a), Some(b)) || same_json(without_nulls(a).as_deref(), without_nulls(b).as_deref())
}

pub(crate) fn no_answer() -> Issue {
    Issue::of(IssueKind::NoAnswer, "the reply holds no answer in the form asked for")
}

fn read(text: &str, shape: &'static Shape, reading: &Reading<'_>, attempt: &mut Attempt<'_>) -> Result<Answer, Issue> {
    if text.len() > MAX_REPLY_BYTES {
        return Err(Issue::of(IssueKind::Limit, format!("the reply is longer than {} MiB", MAX_REPLY_BYTES >> 20)));
    }
    let mut scan = Scan::new(reading.syntax, reading.wrapper.unwrap_or_default(), text.len());
    scan.advance(text, true).map_err(|fault| fault.to_issue(text))?;
    if let Some(only) = candidates::whole_reply(&scan, text, reading) {
        return Judge { view: View::new(text, &scan.tape), shape, reading }.sole(&only, attempt);
    }
    let found = candidates::find(&mut scan, text, shape, reading)?;
    let judge = Judge { view: View::new(text, &scan.tape), shape, reading };
    let (mut answer, span) = judge.agreed(&found, attempt)?;
    outside::check(text, &scan.pieces, &found, shape, reading.syntax).map_err(|fault| fault.to_issue(text))?;
    let surroundings =
        [0..span.start, span.end..text.len()].into_iter().filter(|around| !text[around.clone()].trim().is_empty());
    answer.record.repairs.extend(surroundings.map(|around| written(RepairKind::Surroundings, text, around)));
    Ok(answer)
}

fn written(kind: RepairKind, text: &str, span: Range<usize>) -> Repair {
    Repair { kind, path: Path::default(), offset: span.start, original: text[span].to_owned().into() }
}

struct Judge<'a> {
    view: View<'a>,
    shape: &'static Shape,
    reading: &'a Reading<'a>,
}

impl Judge<'_> {
    /// Judges the only candidate.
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
        let mut agreed: Option<(Answer, Range<usize>)> = None;
        let last_answer = candidates.iter().rfind(is_answer);
        let rivals = candidates.iter().filter(|candidate| !is_answer(candidate));
        for candidate in candidates.iter().filter(is_answer).chain(rivals) {
            // A template that happens to fit the type is still one, if an answer follows it.
            if last_answer.is_some_and(|last| candidate.span.start < last.span.start) && self.is_template(candidate) {
                continue;
            }
            let next = match self.decode(candidate, attempt, agreed.is_none(), true) {
                Ok(next) if next.record.rejection.is_none() => next,
                _ if candidate.role != Role::Answer || self.is_template(candidate) => continue,
                failed => return Ok((Answer { json: None, ..failed? }, candidate.span.clone())),
            };
            match &mut agreed {
                None if candidate.role == Role::Rival => break,
                None => agreed = Some((next, candidate.span.clone())),
                Some((first, _)) if same_json(first.json.as_deref(), next.json.as_deref()) => {
                    first.record.repairs.push(written(RepairKind::Repeat, self.view.text, candidate.span.clone()));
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
        echo::is_template(&self.view.text[candidate.span.clone()], self.reading.syntax == Syntax::Xml)
    }

    fn decode(
        &self,
        candidate: &Candidate,
        attempt: &mut Attempt<'_>,
        keep: bool,
        to_compare: bool,
    ) -> Result<Answer, Issue> {
        let outer = self.view.node(candidate.node);
        let mut decoder = self.reading.decoder();
        decoder.omits_nulls = to_compare;
        let root = self.unwrap_root(outer, &mut decoder);
        if root.kind() == Kind::Markup {
            // `<items>None found</items>` is not a list of one.
            decoder.on_tape.not_lone = root.index;
        }
        let is_decoded = attempt(root, &mut decoder, keep);
        let (mut record, mut edits) = (decoder.findings.into_record(), decoder.on_tape.edits);
        if record.rejection.is_some() {
            canonical::keep_repeats(&mut edits);
        }
        let is_verbatim = edits.is_empty() && self.view.tape.is_verbatim() && root.kind().is_container();
        let json = (to_compare || self.reading.keeps_json).then(|| match root.kind() {
            Kind::List | Kind::Object if is_verbatim && candidate.repair.is_none() => root.source().to_owned(),
            _ => canonical::to_json(root, &mut edits),
        });
        // A flattened map would take in our own schema without a repair.
        let holds_own_fields = || outer.get("properties").is_some_and(|inner| wrapper::mentions(inner, self.shape));
        let is_doubtful = !record.repairs.is_empty()
            || record.rejection.is_some()
            || (self.shape.keeps_other_keys() && holds_own_fields());
        if is_doubtful && echo::is_schema(outer, self.shape) {
            return Err(Issue::of(IssueKind::NoAnswer, "the reply is a schema: give the values in its place"));
        }
        if record.rejection.is_none() && !is_decoded {
            return Err(no_answer());
        }
        let syntax_repairs = self.view.tape.repairs(self.view.text, candidate.span.clone());
        if candidate.span.len() < self.view.text.len() {
            record.repairs.reserve(syntax_repairs.len() + 2);
        }
        record.repairs.extend(candidate.repair.map(|kind| written(kind, self.view.text, candidate.span.clone())));
        record.repairs.extend(syntax_repairs);
        Ok(Answer { record, json })
    }

    /// Takes off the wrapper that was asked for, which is no repair, and any around that.
    fn unwrap_root<'n>(&self, mut node: Node<'n>, decoder: &mut Decoder<'_>) -> Node<'n> {
        while node.kind() == Kind::Object {
            let sole = node.sole_entry();
            if let Some(entry) = sole.filter(|entry| Some(entry.key.text()) == self.reading.wrapper) {
                return entry.value;
            }
            // A newtype's name is known here, but not to the type inside it.
            let is_newtype = !std::ptr::eq(self.shape, self.shape.bare());
            let may_hide = !self.reading.strict && (is_newtype || self.reading.wrapper.is_some());
            let Some(inner) = may_hide.then(|| wrapper::peel(node, self.shape)).flatten() else { break };
            decoder.unwrap(node, inner);
            node = inner;
        }
        node
    }
}

impl<'a> Reading<'a> {
    /// Programs write a decimal point, also in the strings that decimals serialise to.
    pub fn of_serialised() -> Self {
        Self { keeps_json: true, locale: Locale::new().decimal_point(), ..Self::default() }
    }

    pub(super) fn decoder(&self) -> Decoder<'a> {
        Decoder::new(self.strict, self.locale, self.context)
    }
}
