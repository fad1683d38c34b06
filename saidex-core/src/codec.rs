//! A type's shape and its reader as a value, so that the loop does not care whether they were derived.

use std::marker::PhantomData;

use crate::check::{CheckReport, Findings};
use crate::decode::{Decode, Decoded, Decoder, ReadOptions};
use crate::draft::{Draft, LazyDraft};
use crate::locate::{self, no_answer};
use crate::shape::Shape;
use crate::source::Context;
use crate::syntax::{Node, with_value};

pub(crate) trait Codec<T>: Send + Sync {
    fn shape(&self) -> &'static Shape;

    /// Reads and checks a node. A value may come back although a check on it has failed.
    fn decode(&self, node: Node<'_>, decoder: &mut Decoder<'_>) -> Decoded<T>;

    /// Runs the checks on a value that was not decoded.
    fn check(&self, value: &T, findings: &mut Findings<'_>);

    /// The value that stands for "no answer", if there is one.
    fn refusal(&self) -> Option<T>;
}

/// The codec of a type that implements `Extract`.
pub(crate) struct Derived<T>(pub PhantomData<T>);

pub(crate) fn derived<T: Decode>() -> &'static dyn Codec<T> {
    &Derived(PhantomData)
}

impl<T: Decode> Codec<T> for Derived<T> {
    fn shape(&self) -> &'static Shape {
        T::SHAPE
    }

    fn decode(&self, node: Node<'_>, decoder: &mut Decoder<'_>) -> Decoded<T> {
        decoder.value(node)
    }

    fn check(&self, value: &T, findings: &mut Findings<'_>) {
        value.check_value(findings);
    }

    fn refusal(&self) -> Option<T> {
        T::refusal_value()
    }
}

/// An answer, and all that was found in it.
pub(crate) struct CheckedAnswer<T> {
    /// Always there if the report has no rejection, and sometimes if it has one.
    pub value: Option<T>,
    /// None if the reply did not hold exactly one answer, or no draft was asked for.
    pub draft: Option<LazyDraft>,
    pub report: CheckReport,
}

impl<T> CheckedAnswer<T> {
    pub fn tree(&self) -> Option<Draft> {
        self.draft.as_ref()?.tree()
    }
}

impl<T> dyn Codec<T> {
    /// Finds the answer in a model's reply, and reads it.
    #[inline]
    pub fn read_reply(&self, reply: &str, options: &ReadOptions<'_>) -> CheckedAnswer<T> {
        let mut value = None;
        let found = locate::read(reply, self.shape(), options, &mut |node, decoder, keep| {
            self.decode(node, decoder).map(|decoded| value = if keep { Some(decoded) } else { value.take() }).is_ok()
        });
        match found {
            Ok(answer) => CheckedAnswer { value, draft: answer.draft, report: answer.report },
            Err(issue) => CheckedAnswer { value: None, draft: None, report: issue.into() },
        }
    }

    /// Reads a draft, which is the answer itself: nothing in it is taken for prose or a wrapper.
    pub fn read_draft(&self, draft: &LazyDraft, options: &ReadOptions<'_>) -> CheckedAnswer<T> {
        let read = with_value(&draft.json, |root| {
            let mut decoder = Decoder::new(options);
            let value = self.decode(root, &mut decoder).ok();
            let (report, converted) = decoder.finish(root, Some(&draft.origins));
            let draft = Some(converted.unwrap_or_else(|| draft.clone()));
            (value.is_some() || report.rejection.is_some()).then_some(CheckedAnswer { value, draft, report })
        });
        read.unwrap_or_else(|| CheckedAnswer { value: None, draft: None, report: no_answer().into() })
    }

    /// Runs the checks on a value that was not decoded.
    pub fn recheck(&self, value: &T, context: Option<&Context>) -> CheckReport {
        let mut findings = Findings::new(context, false);
        self.check(value, &mut findings);
        findings.into_report()
    }
}
