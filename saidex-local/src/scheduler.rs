//! Stepping all calls through the model together, within a limit on their caches' memory.

use std::collections::{HashSet, VecDeque};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use saidex_core::Error;
use saidex_core::provider::{Chunk, Request};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender};

use crate::Fallible;
use crate::model::{Cache, Layout, Model, PAGE_TOKENS, Step, common_prefix};
use crate::reply::{Prompter, Sequence, Task, failure};

const DEFAULT_CACHE_BYTES: usize = 4 << 30;

/// More calls than this in a pass make it no more efficient, only longer.
const MAX_RUNNING: usize = 16;

/// How many tokens of prompts one pass reads. A dropped call stops between two passes.
const PROMPT_ROWS: usize = 96;

/// How many guessed tokens one pass checks. They are nearly free only while the pass waits for memory, and many
/// calls fill that time with tokens that are never wasted.
const DRAFT_ROWS: usize = 10;

/// The pages that a call keeps in reserve: for a draft, and for its own copy of a shared page.
const SPARE_PAGES: usize = 3;

/// The caches of this many ended calls are kept while no call waits, for a re-ask or for the next document.
const KEPT_CACHES: usize = 2;

pub(crate) struct Job {
    pub request: Request,
    pub task: Task,
    pub chunks: UnboundedSender<Result<Chunk, Error>>,
}

/// How much the caches may hold. The clients set it, and the scheduler keeps to it.
#[derive(Debug)]
pub(crate) struct Room {
    pub bytes: AtomicUsize,
    page_bytes: usize,
    model_context: usize,
}

impl Room {
    fn pages(&self) -> usize {
        self.bytes.load(Ordering::Relaxed) / self.page_bytes
    }

    /// The most tokens that one call can have.
    pub fn context_tokens(&self) -> usize {
        self.model_context.min(self.pages().saturating_sub(SPARE_PAGES).saturating_mul(PAGE_TOKENS))
    }
}

struct Call {
    sequence: Sequence,
    cache: Cache,
    /// How many tokens another call had read for it when it first ran.
    inherited: Option<usize>,
    chunks: UnboundedSender<Result<Chunk, Error>>,
    sent_bytes: usize,
}

/// What a call reads in one pass.
struct Plan {
    tokens: Vec<u32>,
    /// How many of the last tokens are a guess. None if more of the prompt is left, so that no logits are needed.
    drafted: Option<usize>,
}

pub(crate) struct Scheduler {
    model: Model,
    prompter: Prompter,
    pub room: Arc<Room>,
    /// Each of these has the oldest first.
    jobs: VecDeque<Job>,
    waiting: VecDeque<Call>,
    running: Vec<Call>,
    kept: VecDeque<Cache>,
}

impl Scheduler {
    pub fn new(model: Model, prompter: Prompter) -> Self {
        let (page_bytes, model_context) = (Layout::of(&model.config).page_bytes(), model.config.context_tokens);
        let room = Arc::new(Room { bytes: DEFAULT_CACHE_BYTES.into(), page_bytes, model_context });
        let (jobs, waiting, running, kept) = Default::default();
        Self { model, prompter, room, jobs, waiting, running, kept }
    }

    /// Runs until the last client is dropped.
    pub fn serve(mut self, mut queue: UnboundedReceiver<Job>) {
        loop {
            if self.jobs.is_empty() && self.waiting.is_empty() && self.running.is_empty() {
                let Some(job) = queue.blocking_recv() else { return };
                self.jobs.push_back(job);
            }
            self.jobs.extend(std::iter::from_fn(|| queue.try_recv().ok()));
            self.jobs.retain(|job| !job.chunks.is_closed());
            self.waiting.retain(|call| !call.chunks.is_closed());
            self.running.retain(|call| !call.chunks.is_closed());
            self.prepare();
            self.admit();
            self.make_room();
            if let Err(error) = self.pass() {
                self.running.drain(..).for_each(|call| call.fail(&error));
            }
            self.report();
        }
    }

    /// Tokenises a job only when it is next, so that a long queue costs no more than its requests.
    fn prepare(&mut self) {
        while self.waiting.is_empty()
            && let Some(Job { request, task, chunks }) = self.jobs.pop_front()
        {
            match self.prompter.sequence(&request, task, self.room.context_tokens()) {
                Ok(sequence) if sequence.is_over() => {
                    drop(chunks.send(Ok(Chunk::End(Box::new(sequence.into_response(0))))))
                }
                Ok(sequence) => {
                    let call = Call { sequence, cache: Cache::default(), inherited: None, chunks, sent_bytes: 0 };
                    self.waiting.push_back(call);
                }
                Err(error) => drop(chunks.send(Err(error))),
            }
        }
    }

    /// Starts the next call, from the cache that shares most with it, if there is room.
    fn admit(&mut self) {
        let Some(mut call) = self.waiting.pop_front() else { return };
        let tokens = call.sequence.tokens();
        let caches = self.running.iter().map(|other| &other.cache).chain(&self.kept);
        call.cache = caches.max_by_key(|cache| cache.shared_with(tokens)).cloned().unwrap_or_default();
        call.cache.rewind(&tokens[..tokens.len() - 1]);
        // It waits for what another call is about to read, so that both need not read it.
        let will_share = |other: &Call| common_prefix(other.sequence.tokens(), tokens) > call.cache.len() + PAGE_TOKENS;
        let must_wait = self.running.len() == MAX_RUNNING
            || self.running.iter().any(will_share)
            || pages_needed(self.running.iter().chain([&call]), []) > self.room.pages();
        if must_wait && !self.running.is_empty() {
            self.waiting.push_front(Call { cache: Cache::default(), ..call });
            return;
        }
        call.inherited.get_or_insert(call.cache.len());
        self.running.push(call);
        // Until the queue is empty, any job in it may be the re-ask of a call that has ended.
        let most = if self.jobs.is_empty() { KEPT_CACHES } else { MAX_RUNNING };
        self.kept.drain(..self.kept.len().saturating_sub(most));
    }

    /// As replies grow, the kept caches give way, and then the newest calls, which later read their tokens again.
    fn make_room(&mut self) {
        while pages_needed(&self.running, &self.kept) > self.room.pages() {
            if self.kept.pop_front().is_none() {
                let has_others = self.running.len() > 1;
                let Some(newest) = self.running.pop_if(|_| has_others) else { return };
                self.waiting.push_front(Call { cache: Cache::default(), ..newest });
            }
        }
    }

    /// One pass through the model, for all running calls. An error is that of the model, and so of them all.
    fn pass(&mut self) -> Fallible<()> {
        let readers = self.running.iter().filter(|call| call.unread().len() > PAGE_TOKENS).count();
        let (prompt_rows, draft_rows) = (PROMPT_ROWS / readers.max(1), DRAFT_ROWS / self.running.len().max(1));
        let plans = Vec::from_iter(self.running.iter_mut().map(|call| call.plan(prompt_rows, draft_rows)));
        let mut steps = Vec::from_iter(self.running.iter_mut().zip(&plans).map(|(call, plan)| Step {
            cache: &mut call.cache,
            tokens: &plan.tokens,
            wanted: plan.drafted.map_or(0, |drafted| drafted + 1),
        }));
        let logits = if steps.is_empty() { Vec::new() } else { self.model.forward(&mut steps)? };
        let mut rows = logits.chunks_exact(self.model.config.vocabulary_size);
        for (mut call, Plan { tokens, drafted }) in std::mem::take(&mut self.running).into_iter().zip(plans) {
            let advanced = drafted.map(|drafted| {
                let rows = Vec::from_iter(rows.by_ref().take(drafted + 1));
                call.sequence.advance(rows.into_iter(), &tokens[tokens.len() - drafted..])
            });
            match advanced {
                Some(Err(error)) => call.fail(error),
                _ => self.running.push(call),
            }
        }
        Ok(())
    }

    /// Sends each caller its new text, and ends the calls that are over.
    fn report(&mut self) {
        for call in &mut self.running {
            let tokens = call.sequence.tokens();
            call.cache.rewind(&tokens[..tokens.len() - 1]);
            let new = &call.sequence.text()[call.sent_bytes..];
            if !new.is_empty() {
                call.sent_bytes += new.len();
                let _ = call.chunks.send(Ok(Chunk::Delta(new.into())));
            }
        }
        for Call { sequence, cache, inherited, chunks, .. } in
            self.running.extract_if(.., |call| call.sequence.is_over())
        {
            let _ = chunks.send(Ok(Chunk::End(Box::new(sequence.into_response(inherited.unwrap_or(0))))));
            self.kept.push_back(cache);
        }
    }
}

impl Call {
    fn unread(&self) -> &[u32] {
        &self.sequence.tokens()[self.cache.len()..]
    }

    fn plan(&mut self, prompt_rows: usize, draft_rows: usize) -> Plan {
        // A short rest is not left for a pass of its own.
        if self.unread().len() > prompt_rows + PAGE_TOKENS {
            return Plan { tokens: self.unread()[..prompt_rows].into(), drafted: None };
        }
        // A grammar that fails here fails again when it is asked for the next token, and that is reported.
        let draft = self.sequence.draft(draft_rows).unwrap_or_default();
        Plan { tokens: [self.unread(), &draft].concat(), drafted: Some(draft.len()) }
    }

    fn fail(self, cause: impl std::fmt::Display) {
        let _ = self.chunks.send(Err(failure(cause)));
    }
}

/// The pages that these calls and caches hold, a shared one counting once, and those that the calls are about to add.
fn pages_needed<'a>(calls: impl IntoIterator<Item = &'a Call>, kept: impl IntoIterator<Item = &'a Cache>) -> usize {
    let (mut held, mut added) = (HashSet::<usize>::from_iter(kept.into_iter().flat_map(Cache::page_ids)), 0);
    for call in calls {
        held.extend(call.cache.page_ids());
        added += call.unread().len() / PAGE_TOKENS + SPARE_PAGES;
    }
    held.len() + added
}
