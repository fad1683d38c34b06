//! The gate that every value leaves through: it is decoded, checked, grounded and given to the async validators.

use std::borrow::Borrow;

use futures_util::future::try_join_all;
use serde_json::{Map, Value};

use super::{Extractor, background};
use crate::check::CheckReport;
use crate::codec::{CheckedAnswer, Codec, derived};
use crate::decode::ReadOptions;
use crate::draft::{Draft, LazyDraft};
use crate::issue::{Issue, IssueKind, Path, Repair, RepairKind};
use crate::outcome::{Error, ErrorKind};
use crate::provider::Message;
use crate::recover::amended;
use crate::source::Context;
use crate::spelling::Locale;

pub(super) struct Gate<'a, T> {
    extractor: &'a Extractor<T>,
    pub context: &'a Context,
    pub options: ReadOptions<'a>,
    /// Whether a failed check only flags the value.
    pub only_flags: bool,
}

impl<'a, T: Send + 'static> Gate<'a, T> {
    pub fn new(extractor: &'a Extractor<T>, context: &'a Context) -> Self {
        Self { extractor, context, options: extractor.options.read_options(Some(context)), only_flags: false }
    }

    /// Checks a reply that should hold the whole answer.
    pub async fn reply(&self, reply: &Message) -> Result<CheckedAnswer<T>, Error> {
        if has_rival_calls(reply) {
            let issue = Issue::of(IssueKind::Ambiguous, "the calls give different answers: make exactly one");
            return Ok(CheckedAnswer { value: None, draft: None, report: issue.into() });
        }
        let text = reply.answer();
        self.validate(self.read(text, text.len(), &self.options, <dyn Codec<T>>::read_reply).await).await
    }

    /// Reads a reply as an object with any keys, as the answer to a patch is. It is no value yet.
    pub fn entries(&self, reply: &Message) -> Option<(Draft, Vec<Repair>)> {
        let options = ReadOptions { attempt: self.options.attempt, ..ReadOptions::default() };
        let CheckedAnswer { draft, report, .. } = derived::<Map<String, Value>>().read_reply(reply.answer(), &options);
        (report.rejection.is_none() && !has_rival_calls(reply)).then_some((draft?.tree()?, report.repairs))
    }

    /// Checks a draft that was patched, salvaged or stored. `earlier` are the repairs that led to it.
    pub async fn draft<'r>(
        &self,
        draft: &LazyDraft,
        earlier: impl IntoIterator<Item = &'r Repair>,
    ) -> Result<CheckedAnswer<T>, Error> {
        let mut answer = self.read_draft(draft, &self.options).await;
        // Reading the draft has sanitized it again.
        answer
            .report
            .repairs
            .splice(..0, earlier.into_iter().filter(|repair| repair.kind != RepairKind::Sanitized).cloned());
        self.validate(answer).await
    }

    /// Checks what a hook made of the model's `draft`. `serialised` is the value before and after the hook.
    pub async fn amendment(
        &self,
        value: T,
        draft: &Draft,
        report: &CheckReport,
        serialised: [&Draft; 2],
    ) -> Result<CheckedAnswer<T>, Error> {
        // Programs write a decimal point, also in the strings that decimals serialise to.
        let (codec, locale) = (&self.extractor.codec, Locale::new().decimal_point());
        let options = ReadOptions { locale, is_serialised: true, keeps_all_issues: true, ..ReadOptions::default() };
        // Reading gives each key and number the spelling that it has in the model's draft.
        let [before, after] = serialised.map(|value| {
            codec
                .read_draft(&value.to_lazy(), &options)
                .draft
                .and_then(|read| read.tree())
                .unwrap_or_else(|| value.clone())
        });
        let draft = amended(draft, &before, &after, &Path::default(), &report.reordered).to_lazy();
        // Only reading grounds a value. The other checks run on the value itself, which has its skipped fields too.
        let grounded = self.read_draft(&draft, &ReadOptions { context: Some(self.context), ..options }).await.report;
        let mut report = codec.recheck(&value, Some(self.context));
        let misses = grounded.issues().iter().chain(&grounded.flags).filter(|issue| issue.is_ungrounded());
        misses.for_each(|issue| report.add(issue.clone()));
        report.spans = grounded.spans;
        self.validate(CheckedAnswer { value: Some(value), draft: Some(draft), report }).await
    }

    async fn read_draft(&self, draft: &LazyDraft, options: &ReadOptions<'_>) -> CheckedAnswer<T> {
        self.read(draft, draft.json.len(), options, <dyn Codec<T>>::read_draft).await
    }

    /// Decodes and grounds an answer of this many bytes, on another thread if that may take long.
    async fn read<A: ToOwned<Owned: Send + 'static> + ?Sized + 'static>(
        &self,
        answer: &A,
        bytes: usize,
        options: &ReadOptions<'_>,
        read: fn(&(dyn Codec<T> + 'static), &A, &ReadOptions<'_>) -> CheckedAnswer<T>,
    ) -> CheckedAnswer<T> {
        if background::is_long(self.context, bytes) {
            let (codec, answer, context) = (self.extractor.codec.clone(), answer.to_owned(), self.context.clone());
            let (wrapper, options) = (options.wrapper.map(str::to_owned), options.with(None, None));
            let work = move || read(&*codec, answer.borrow(), &options.with(wrapper.as_deref(), Some(&context)));
            if let Some(answer) = Box::pin(background::spawn(work)).await {
                return answer;
            }
        }
        read(&*self.extractor.codec, answer, options)
    }

    /// Runs the async validators, if all else has passed.
    async fn validate(&self, mut answer: CheckedAnswer<T>) -> Result<CheckedAnswer<T>, Error> {
        let (validators, report) = (&self.extractor.hooks.validators, &mut answer.report);
        let Some(value) = &answer.value else { return Ok(answer) };
        if let Some(rejection) = report.rejection.take_if(|all| self.only_flags && all.are_all_failed_checks()) {
            report.flags.extend(rejection.issues.into_iter().map(Issue::flag));
        }
        if report.rejection.is_none() && !validators.is_empty() {
            let verdicts = try_join_all(validators.iter().map(|validate| validate(value, self.context))).await;
            let failed = |error| Error::new(ErrorKind::Hook, format!("a validator failed: {error}")).with_source(error);
            for mut issue in verdicts.map_err(failed)?.into_iter().flatten() {
                issue.leave_out_positions(&report.reordered);
                report.add(if self.only_flags { issue.flag() } else { issue });
            }
        }
        Ok(answer)
    }
}

fn has_rival_calls(reply: &Message) -> bool {
    let is_same = |other: &str| {
        other == reply.answer()
            || Draft::from_json(other).is_some_and(|other| Some(other) == Draft::from_json(reply.answer()))
    };
    !reply.calls.iter().skip(1).all(|call| is_same(&call.arguments))
}
