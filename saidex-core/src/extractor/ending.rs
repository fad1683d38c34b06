//! How a run ends: with a reviewed answer, a salvaged one, or the type's refusal.

use serde_json::Value;

use super::hooks::Candidate;
use super::judge::Judged;
use super::made_up::{self, is_ungrounded};
use super::run::Runner;
use crate::decode::{Decode, Reading, read_answer, recheck, without_items};
use crate::issue::{Issue, Path, PathSet, Rejection, Repair, RepairKind, Segment};
use crate::outcome::{Amendment, Error, ErrorKind, Outcome, Strategy};

/// Each round drops the items of up to 100 issues.
const MAX_DROP_ROUNDS: usize = 20;

impl<T: Decode> Runner<'_, T> {
    pub(super) fn accept(&mut self, judged: Judged<T>) -> Result<T, Error> {
        let (Some(mut value), record) = (judged.value, judged.record) else {
            return Err(Error::new(ErrorKind::Rejected, "the reply holds no answer"));
        };
        let stats = &mut self.stats;
        (stats.repairs, stats.spans, stats.answer) = (record.repairs, record.spans, judged.json);
        stats.candidate.take_if(|_| stats.outcome == Outcome::Accepted);
        stats.issues.extend(record.flags.into_iter().map(|mut flag| {
            flag.set_origin(&stats.schema, stats.attempts);
            flag
        }));
        if !self.hooks.reviews.is_empty() {
            let before = self.serialised(&value)?;
            self.hooks.reviews.iter().for_each(|review| review(&mut value, &self.context));
            self.amended(&before, &value, "review")?;
        }
        Ok(value)
    }

    /// What can still be done when no answer passed. Any other failure stands.
    pub(super) async fn recover(&mut self, error: Error) -> Result<T, Error> {
        let is_exhausted = |kind| matches!(kind, ErrorKind::Rejected | ErrorKind::Budget);
        if !is_exhausted(error.kind()) {
            return Err(error);
        }
        if let Some(judged) = self.good_items().await? {
            self.stats.outcome = Outcome::Salvaged;
            return self.accept(judged);
        }
        if let Some(value) = self.salvaged()? {
            self.stats.outcome = Outcome::Salvaged;
            return Ok(value);
        }
        let hides_nothing = self.stats.fallbacks.iter().all(|fallback| is_exhausted(fallback.kind));
        hides_nothing.then(|| self.refusal("attempts spent")).flatten().ok_or(error)
    }

    pub(super) fn refusal(&mut self, cause: &str) -> Option<T> {
        let refusal = T::refusal_value()?;
        tracing::info!(target: "saidex", decision = "refuse", cause, "returning the type's refusal");
        self.stats.outcome = Outcome::Refusal;
        Some(refusal)
    }

    async fn good_items(&mut self) -> Result<Option<Judged<T>>, Error> {
        let mut rest: Option<Judged<T>> = None;
        for _ in 0..MAX_DROP_ROUNDS {
            let Some(last) = rest.as_ref().or(self.candidate.as_ref()).filter(|_| self.options.keeps_good_items) else {
                break;
            };
            let Some(rejection) = last.rejection() else { return Ok(rest) };
            let items: Option<Vec<_>> =
                rejection.issues().iter().map(|issue| self.options.target.bare.list_item(issue.path())).collect();
            let Some((json, dropped)) =
                last.json.as_deref().and_then(|json| without_items(json, items?, &last.record.repairs))
            else {
                break;
            };
            let mut repairs = last.record.repairs.clone();
            repairs.retain(|repair| repair.kind != RepairKind::Sanitized);
            repairs.extend(dropped.into_iter().map(|(path, item)| Repair {
                kind: RepairKind::DroppedItem,
                path,
                offset: 0,
                original: item.into(),
            }));
            let next = rest.insert(Judged::of_json(
                &json,
                repairs,
                &self.options.reading(Strategy::Json, Some(&self.context)),
            ));
            next.validate(self.hooks, &self.context).await?;
        }
        Ok(None)
    }

    fn salvaged(&mut self) -> Result<Option<T>, Error> {
        let (Some(salvage), Some(Judged { value, json: Some(json), record })) =
            (&self.hooks.salvage, self.candidate.take())
        else {
            return Ok(None);
        };
        let before = value.as_ref().map_or(Ok(json.clone()), |value| self.serialised(value))?;
        let Some(rejection) = record.rejection else { return Ok(None) };
        let candidate = Candidate { value, json: json.clone(), issues: rejection.issues.clone() };
        let Some(value) = salvage(candidate) else { return Ok(None) };
        let made_up = self.still_made_up(&rejection, &before, &value)?;
        if !made_up.is_empty() {
            return Err(self.refuse_amendment(made_up, "on_exhausted"));
        }
        (self.stats.repairs, self.stats.spans, self.stats.answer) = (record.repairs, record.spans, Some(json));
        self.stats.issues.extend(record.flags);
        self.amended(&before, &value, "on_exhausted")?;
        Ok(Some(value))
    }

    /// The issues of the values that the model made up, and that `value` may still hold.
    fn still_made_up(&self, rejection: &Rejection, before: &str, value: &T) -> Result<Vec<Issue>, Error> {
        if rejection.omitted == 0 && !rejection.issues.iter().any(is_ungrounded) {
            return Ok(Vec::new());
        }
        // Only reading a value grounds it.
        let reading = Reading { context: Some(&self.context), ..Reading::of_serialised() };
        let reread = |json: &str| read_answer::<T>(json, &reading).1.record.rejection;
        Ok(made_up::kept(rejection, reread(before), reread(&self.serialised(value)?)))
    }

    fn refuse_amendment(&mut self, issues: Vec<Issue>, hook: &str) -> Error {
        self.stats.answer = None;
        self.stats.issues.extend_from_slice(&issues);
        self.last_issues = issues;
        Error::new(ErrorKind::Hook, format!("the value from the `{hook}` hook does not pass the checks"))
    }

    fn serialised(&self, value: &T) -> Result<String, Error> {
        let json = self.hooks.to_json.map_or(Ok(String::new()), |to_json| to_json(value));
        json.map_err(|error| Error::new(ErrorKind::Hook, format!("the value does not serialise: {error}")))
    }

    /// Checks what a hook made of the value that serialised as `before`, and puts it on record.
    fn amended(&mut self, before: &str, value: &T, hook: &str) -> Result<(), Error> {
        if let Some(rejection) = recheck(value, Some(&self.context)).rejection {
            return Err(self.refuse_amendment(rejection.issues, hook));
        }
        let after = self.serialised(value)?;
        let [old, new] = [before, &after].map(|json| json.parse::<Value>().unwrap_or_default());
        let stats = &mut self.stats;
        differences(&old, &new, &Path::default(), &mut stats.amendments);
        if !stats.amendments.is_empty() {
            let mut changed = PathSet::default();
            stats.amendments.iter().for_each(|amendment| changed.insert(amendment.path.clone()));
            stats.spans.retain(|span| changed.depth_around(&span.path).is_none());
            stats.answer = read_answer::<T>(&after, &Reading::of_serialised()).1.json.or(Some(after));
        }
        Ok(())
    }
}

/// The smallest places at which two values differ.
fn differences(before: &Value, after: &Value, path: &Path, found: &mut Vec<Amendment>) {
    let mut below = |segment, before: &Value, after: &Value| {
        if before != after {
            let mut path = path.clone();
            path.push(segment);
            differences(before, after, &path, found);
        }
    };
    match (before, after) {
        (Value::Object(old), Value::Object(new)) => {
            let keys = old.keys().chain(new.keys().filter(|key| !old.contains_key(*key)));
            keys.for_each(|key| below(Segment::written(key), &before[key], &after[key]));
        }
        (Value::Array(old), Value::Array(new)) if old.len() == new.len() => {
            old.iter().zip(new).enumerate().for_each(|(index, (old, new))| below(index.into(), old, new));
        }
        _ if before != after => {
            found.push(Amendment { path: path.clone(), before: before.clone(), after: after.clone() })
        }
        _ => {}
    }
}
