//! From a reply to a value or its issues.

use futures_util::future::try_join_all;

use super::hooks::Hooks;
use crate::check::{Context, Findings, Record};
use crate::decode::{Answer, Decode, RawEntries, Reading, no_answer, read_answer};
use crate::issue::{Issue, IssueKind, Rejection, Repair};
use crate::outcome::{Error, ErrorKind};
use crate::prompt::Patch;
use crate::provider::Message;
use crate::reply::same_json;

/// An answer, and all that was found in it.
pub(super) struct Judged<T> {
    /// It may be there although it was rejected.
    pub value: Option<T>,
    pub json: Option<String>,
    pub record: Record,
}

impl<T: Decode> Judged<T> {
    fn new((value, Answer { mut record, json }): (Option<T>, Answer)) -> Self {
        if value.is_none() {
            record.rejection.get_or_insert_with(|| no_answer().into());
        }
        Self { value, json, record }
    }

    /// Reads JSON that we put together. `repairs` are those made before it.
    pub fn of_json(json: &str, mut repairs: Vec<Repair>, reading: &Reading<'_>) -> Self {
        let mut judged = Self::new(read_answer(json, &Reading { wrapper: None, ..*reading }));
        repairs.append(&mut judged.record.repairs);
        judged.record.repairs = repairs;
        judged
    }

    /// `patch` is what was asked for, if not the whole answer, with the repairs of the answer that it mends.
    pub fn of_reply(reply: &Message, patch: Option<(&Patch, &[Repair])>, reading: &Reading<'_>) -> Self {
        let text = reply.answer();
        if reply.calls.iter().skip(1).any(|call| !same_json(Some(text), Some(&call.arguments))) {
            return Self::new((
                None,
                Issue::of(IssueKind::Ambiguous, "the calls give different answers: make exactly one").into(),
            ));
        }
        let answered = patch.and_then(|(patch, repairs)| {
            let (entries, answer) = read_answer::<RawEntries>(text, &Reading::default());
            Some((patch, repairs, entries.filter(|entries| patch.is_answered_by(entries))?, answer.record.repairs))
        });
        match answered {
            Some((patch, repairs, entries, own)) => match patch.merge(&entries) {
                Ok(json) => Self::of_json(&json, [patch.repairs(repairs.to_vec()), own].concat(), reading),
                Err(issue) => Self::new((None, issue.into())),
            },
            None => {
                let whole = Self::new(read_answer(text, reading));
                if patch.zip(whole.json.as_deref()).is_some_and(|((patch, _), json)| !patch.is_covered_by(json)) {
                    return Self::new((
                        None,
                        Issue::of(
                            IssueKind::Ambiguous,
                            "this is neither the corrections nor the whole answer: keep every good value as it was",
                        )
                        .into(),
                    ));
                }
                whole
            }
        }
    }

    pub fn rejection(&self) -> Option<&Rejection> {
        self.record.rejection.as_ref()
    }

    /// Runs the async validators, if all else has passed.
    pub async fn validate(&mut self, hooks: &Hooks<T>, context: &Context) -> Result<(), Error> {
        let (Some(value), None, false) = (&self.value, self.rejection(), hooks.validators.is_empty()) else {
            return Ok(());
        };
        let verdicts = try_join_all(hooks.validators.iter().map(|validate| validate(value, context))).await;
        let mut findings = Findings::new(None);
        let issues = verdicts
            .map_err(|error| Error::new(ErrorKind::Hook, format!("a validator failed: {error}")).caused_by(error))?;
        for mut issue in issues.into_iter().flatten() {
            self.record.place(&mut issue);
            findings.note(issue);
        }
        let mut found = findings.into_record();
        self.record.rejection = found.rejection;
        self.record.flags.append(&mut found.flags);
        Ok(())
    }
}
