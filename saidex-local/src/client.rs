use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use futures_util::StreamExt;
use futures_util::future::{Either, select};
use saidex_core::provider::{Chunk, ChunkStream, Profile, Provider, Request, Response, Token, async_trait};
use saidex_core::{Error, ErrorKind};
use tokio::sync::{mpsc, oneshot};

use crate::files::Files;
use crate::model::Model;
use crate::reply::{Prompter, Task};
use crate::scheduler::{Job, Room, Scheduler};
use crate::{Fallible, text};

/// A model in this process. It is cheap to clone. Calls that are made at once share their passes through the model,
/// on a thread of its own, which ends with the last clone.
///
/// ```no_run
/// # async fn example() -> Result<(), saidex_core::Error> {
/// use saidex_core::Extract;
///
/// let model = saidex_local::Local::load("models/Qwen3-4B-Q4_K_M.gguf").await?;
/// let age = u8::extract(&model, "Ann is 30 years old.").await?;
/// # Ok(()) }
/// ```
#[derive(Clone, Debug)]
pub struct Local {
    profile: Profile,
    room: Arc<Room>,
    jobs: mpsc::UnboundedSender<Job>,
    drafts: bool,
}

impl Local {
    /// Loads a GGUF file, a folder, or a model from Hugging Face by its id.
    ///
    /// After a folder or an id, a suffix such as `:Q8_0` picks one of its GGUF files, or says how to quantise its
    /// safetensors. A download shows its progress. It goes to the standard Hugging Face cache, after which no network
    /// is needed.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::Config`] if the model cannot be found or read, or is not of a supported kind.
    pub async fn load(model: impl AsRef<Path>) -> Result<Self, Error> {
        let model = model.as_ref();
        let failed = |cause: &dyn std::fmt::Display| {
            Error::new(ErrorKind::Config, format!("cannot load {}: {cause}", model.display()))
        };
        let ((jobs, queue), (mut ready, loaded), path) =
            (mpsc::unbounded_channel(), oneshot::channel(), model.to_owned());
        let work = move || match scheduler(&path, ready.closed()) {
            Ok(scheduler) => {
                let _ = ready.send(Ok(scheduler.room.clone()));
                scheduler.serve(queue);
            }
            Err(error) => drop(ready.send(Err(error))),
        };
        std::thread::Builder::new().name("saidex-local".into()).spawn(work).map_err(|error| failed(&error))?;
        let room =
            loaded.await.map_err(|_| failed(&"its files are not what they say"))?.map_err(|error| failed(&error))?;
        let mut profile = Profile::new("local", model.display().to_string());
        profile.native_output = true;
        Ok(Self { profile, room, jobs, drafts: true })
    }

    /// Whether to guess tokens from the source and check them together. It only changes the speed,
    /// apart from near ties. It is on by default.
    #[must_use]
    pub fn drafts(self, drafts: bool) -> Self {
        Self { drafts, ..self }
    }

    /// The most memory that calls may take besides the weights, for all clones together. The default is 4 GiB.
    ///
    /// Calls wait for room. The model's context is no longer than what fits.
    #[must_use]
    pub fn cache_bytes(self, bytes: usize) -> Self {
        self.room.bytes.store(bytes, Ordering::Relaxed);
        self
    }

    /// How likely the model finds each token of this reply to the request, with no grammar.
    ///
    /// A prompt that a running or recent call has read is not read again, so scoring rival replies is cheap.
    ///
    /// # Errors
    ///
    /// As for a call.
    pub async fn score(&self, request: &Request, reply: &str) -> Result<Vec<Token>, Error> {
        Ok(end_of(self.submit(request, Task::Score(reply.into()))?).await?.tokens)
    }

    fn submit(&self, request: &Request, task: Task) -> Result<ChunkStream<'static>, Error> {
        if request.all_tools().next().is_some() {
            return Err(Error::new(ErrorKind::Unsupported, "the embedded model does not call tools"));
        }
        let (chunks, mut received) = mpsc::unbounded_channel();
        self.jobs.send(Job { request: request.clone(), task, chunks }).map_err(|_| stopped())?;
        Ok(futures_util::stream::poll_fn(move |context| received.poll_recv(context)).boxed())
    }
}

/// Loads a model, blocking this thread. A download stops once `given_up` is ready.
fn scheduler(model: &Path, given_up: impl Future) -> Fallible<Scheduler> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let (files, config) = match runtime.block_on(select(Box::pin(Files::find(model)), Box::pin(given_up))) {
        Either::Left((found, _)) => found?,
        Either::Right(_) => return Err("nobody is waiting for it".into()),
    };
    // A tokenizer or a template that cannot be used is found before the weights are read.
    let chat = text::load(&files, &config)?;
    let tensors = files.into_tensors(&config)?;
    let (prompter, model) = rayon::join(|| Prompter::new(chat), || Model::load(config, &*tensors));
    Ok(Scheduler::new(model?, prompter?))
}

async fn end_of(mut chunks: ChunkStream<'_>) -> Result<Response, Error> {
    loop {
        if let Chunk::End(response) = chunks.next().await.ok_or_else(stopped)?? {
            return Ok(*response);
        }
    }
}

fn stopped() -> Error {
    Error::new(ErrorKind::Connection, "the model's thread has stopped")
}

#[async_trait]
impl Provider for Local {
    fn profile(&self) -> &Profile {
        &self.profile
    }

    async fn context_tokens(&self) -> Result<Option<u64>, Error> {
        Ok(Some(self.room.context_tokens() as u64))
    }

    async fn complete(&self, request: &Request) -> Result<Response, Error> {
        end_of(self.stream(request).await?).await
    }

    async fn stream<'a>(&'a self, request: &'a Request) -> Result<ChunkStream<'a>, Error> {
        self.submit(request, Task::Write { drafts: self.drafts })
    }
}
