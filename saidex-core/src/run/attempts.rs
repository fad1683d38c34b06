//! One model's attempts: what each reply comes to, and what to do next.

use super::gate::Gate;
use super::options::{Options, Reask};
use crate::codec::CheckedAnswer;
use crate::draft::Draft;
use crate::evidence::Relation;
use crate::issue::{Issue, IssueKind, LEFT_OUT, Repair, RepairKind};
use crate::outcome::{Error, ErrorKind};
use crate::provider::Message;
use crate::recover::{Comparison, Patch, is_revision, is_shorter, withdrawable_around};

/// Under `Reask::Auto`, a patch must save this much of the reply to pay for its longer question.
const MIN_SAVED_BYTES: usize = 100;

/// How far a reply can be trusted, beside those before it.
pub(super) enum Standing {
    Trusted,
    /// It is used, and the run keeps this flag however it ends.
    Flagged(Issue),
    /// It is not used. Its rejection has the doubt as its one issue.
    InDoubt,
}

/// What the loop does next.
pub(super) enum Step<T> {
    Ask(Question),
    CallTools(Message),
    Check(Message),
    Accept(CheckedAnswer<T>),
    Fail(Error),
}

pub(super) enum Question {
    /// What the conversation ends with: the document, or the results of tools.
    Pending,
    /// The whole answer again, after this reply and its issues.
    Whole(Message),
    /// Only the faulty values of this reply.
    Patch(Message),
    /// The whole answer, in a new conversation that shows the candidate's issues but no earlier reply.
    Afresh,
}

/// The last rejected answer that could be read and was not in doubt.
pub(super) struct Rejected<T> {
    pub answer: CheckedAnswer<T>,
    pub draft: Draft,
}

impl<T> Rejected<T> {
    pub fn of(answer: CheckedAnswer<T>) -> Option<Self> {
        Some(Self { draft: answer.tree()?, answer })
    }
}

pub(super) fn absent() -> Error {
    Error::new(ErrorKind::Absent, "the model finds no value for a required field")
}

/// How the candidate bears on the next reply.
#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    /// The model has not seen it in this conversation, so the reply is trusted as a first one.
    Unseen,
    /// It passed, but has doubtful values. The model is asked for those, and is not shown them.
    Doubted,
    AskedWhole,
    AskedPatch,
}

pub(super) struct Attempts<'a> {
    options: &'a Options,
    allowed: u32,
    used: u32,
    state: State,
    /// Whether the candidate is this model's, and not that of one which failed before it.
    has_own_candidate: bool,
    /// It is kept past an unreadable reply, since the next may still answer it.
    pub patch: Option<Patch>,
    /// The last reply: its draft, or its text if it had none.
    last_said: Option<Result<Draft, String>>,
    /// A whole answer in this conversation that did not parse, and that no reply has yet replaced.
    unparsed: Option<String>,
}

impl<'a> Attempts<'a> {
    pub fn new(options: &'a Options, allowed: u32) -> Self {
        let (state, has_own_candidate) = (State::Unseen, false);
        Self { options, allowed, used: 0, state, has_own_candidate, patch: None, last_said: None, unparsed: None }
    }

    /// The attempts of a cascade's stronger model, which is first asked for this patch, or else for the whole answer.
    pub fn checking(self, patch: Option<Patch>) -> Self {
        Self { state: State::Doubted, patch, ..self }
    }

    /// How the next reply stands to the candidate.
    pub fn relation<'d>(&self, candidate: Option<&'d Draft>) -> Relation<'d> {
        match candidate {
            Some(doubted) if self.state == State::Doubted => Relation::Checks(doubted),
            Some(rejected) if self.has_own_candidate => Relation::Corrects(rejected),
            _ => Relation::Independent,
        }
    }

    pub fn effort(&self) -> Option<String> {
        let efforts = &self.options.asking.efforts;
        efforts.get(self.used as usize).or(efforts.last()).cloned()
    }

    /// Takes a reply through the gate, with its differences from the candidate on record.
    pub async fn read<T: Send + 'static>(
        &mut self,
        reply: &Message,
        gate: &Gate<'_, T>,
        candidate: Option<&Rejected<T>>,
    ) -> Result<(CheckedAnswer<T>, Standing), Error> {
        self.used += 1;
        let (mut answer, mut comparison) = match candidate {
            None => (gate.reply(reply).await?, Comparison::Consistent),
            Some(earlier) => match self.read_patch(reply, gate, earlier).await? {
                Some(patched) => patched,
                None => self.read_whole(reply, gate, earlier).await?,
            },
        };
        let is_cut_down = answer.draft.is_some()
            && self.unparsed.take().is_some_and(|unparsed| is_shorter(reply.answer(), &unparsed));
        if is_cut_down {
            comparison = Comparison::Lost;
        }
        let follows_an_answer = is_cut_down || matches!(self.state, State::AskedWhole | State::AskedPatch);
        let standing = match comparison {
            // The stronger model is there to overrule the weaker.
            _ if self.state == State::Doubted => Standing::Trusted,
            Comparison::Lost if !follows_an_answer => {
                let flag = Issue::new("an earlier answer had values that this one leaves out");
                Standing::Flagged(flag.with_code(LEFT_OUT).flag())
            }
            Comparison::Lost | Comparison::Changed if follows_an_answer => {
                let message = "the reply changes or leaves out values that had no issue";
                answer.report = Issue::of(IssueKind::Incomplete, message).into();
                Standing::InDoubt
            }
            _ => Standing::Trusted,
        };
        Ok((answer, standing))
    }

    /// None if the reply is not the answer to a patch.
    async fn read_patch<T: Send + 'static>(
        &self,
        reply: &Message,
        gate: &Gate<'_, T>,
        earlier: &Rejected<T>,
    ) -> Result<Option<(CheckedAnswer<T>, Comparison)>, Error> {
        let Some(patch) = &self.patch else { return Ok(None) };
        let Some((entries, own_repairs)) = gate.entries(reply) else { return Ok(None) };
        let report = &earlier.answer.report;
        let Some(patched) = patch.apply(&earlier.draft, report.issues(), &entries, gate.context) else {
            return Ok(None);
        };
        let is_replaced = |repair: &Repair| patch.faulty.iter().any(|site| repair.path.starts_with(site));
        let kept = Vec::from_iter(report.repairs.iter().filter(|repair| is_revision(repair) || !is_replaced(repair)));
        let (mut answer, comparison) = (gate.draft(&patched.draft.to_lazy(), kept).await?, patched.comparison);
        let changes = answer.tree().map(|checked| patched.repairs(&checked)).unwrap_or_default();
        answer.report.repairs.extend(changes.into_iter().chain(own_repairs));
        Ok(Some((answer, comparison)))
    }

    async fn read_whole<T: Send + 'static>(
        &self,
        reply: &Message,
        gate: &Gate<'_, T>,
        earlier: &Rejected<T>,
    ) -> Result<(CheckedAnswer<T>, Comparison), Error> {
        let (mut answer, report) = (gate.reply(reply).await?, &earlier.answer.report);
        let Some(draft) = answer.tree() else { return Ok((answer, Comparison::Consistent)) };
        let changes = earlier.draft.diff(&draft);
        let revisions = changes.iter().map(|change| change.to_repair(RepairKind::Revised));
        answer
            .report
            .repairs
            .splice(..0, report.repairs.iter().filter(|repair| is_revision(repair)).cloned().chain(revisions));
        let asked = self.patch.as_ref().filter(|_| self.state == State::AskedPatch).map(|patch| &patch.asked[..]);
        Ok((answer, Comparison::of(&changes, report.issues(), asked, gate.context)))
    }

    /// What follows a rejected reply. If it was read and is not in doubt, it becomes the candidate.
    pub fn after_rejection<T>(
        &mut self,
        reply: Message,
        answer: CheckedAnswer<T>,
        is_in_doubt: bool,
        can_patch: bool,
        candidate: &mut Option<Rejected<T>>,
    ) -> Step<T> {
        let has_bad_syntax = answer.report.issues().iter().any(|issue| issue.kind() == IssueKind::Syntax);
        let unstated = Vec::from_iter(answer.report.issues().iter().filter(|issue| issue.is_absent()));
        // To ask again would press the model to make the value up. An item or an option can still be withdrawn.
        let lacks_a_value = !unstated.is_empty();
        let cannot_do_without =
            unstated.iter().any(|issue| withdrawable_around(&self.options.task.target.bare, issue.path()).is_none());
        let rejected = Rejected::of(answer);
        let said =
            rejected.as_ref().map(|rejected| rejected.draft.clone()).ok_or_else(|| reply.answer().trim().to_owned());
        let is_repeat = self.last_said.replace(said) == self.last_said && !is_in_doubt;
        let question = match rejected {
            _ if is_in_doubt => {
                (self.state, self.patch, self.last_said) = (State::Unseen, None, None);
                Question::Afresh
            }
            Some(rejected) => {
                self.patch = can_patch.then(|| self.plan_patch(&rejected)).flatten();
                self.state = if self.patch.is_some() { State::AskedPatch } else { State::AskedWhole };
                (*candidate, self.has_own_candidate) = (Some(rejected), true);
                if self.patch.is_some() { Question::Patch(reply) } else { Question::Whole(reply) }
            }
            None => {
                if has_bad_syntax && self.state == State::Unseen {
                    self.unparsed = Some(reply.answer().to_owned());
                }
                Question::Whole(reply)
            }
        };
        let is_stuck = is_repeat && self.used as usize >= self.options.asking.efforts.len();
        if !cannot_do_without && !is_stuck && self.used < self.allowed {
            return Step::Ask(question);
        }
        let cause = match self.used {
            _ if lacks_a_value => return Step::Fail(absent()),
            _ if is_stuck => "the model gave the same rejected answer twice".into(),
            1 => "no answer passed the checks in 1 attempt".into(),
            used => format!("no answer passed the checks in {used} attempts"),
        };
        Step::Fail(Error::new(ErrorKind::Rejected, cause))
    }

    fn plan_patch<T>(&self, Rejected { answer, draft }: &Rejected<T>) -> Option<Patch> {
        let reask = self.options.limits.reask;
        let patch =
            (reask != Reask::Whole).then(|| Patch::plan(&self.options.task.target.bare, draft, &answer.report))??;
        let (bytes, whole_bytes) = (patch.reply_bytes(draft), answer.draft.as_ref()?.json.len());
        (reask == Reask::Patch || (2 * bytes).max(bytes + MIN_SAVED_BYTES) <= whole_bytes).then_some(patch)
    }
}
