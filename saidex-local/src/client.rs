use std::path::Path;

use futures_util::StreamExt;
use saidex_core::provider::{Chunk, ChunkStream, Profile, Provider, Request, Response, async_trait};
use saidex_core::{Error, ErrorKind};
use tokio::sync::{mpsc, oneshot};

use crate::engine::Engine;
use crate::files::Files;

/// A model in this process. It is cheap to clone, and its calls take turns on a thread of its own,
/// which ends with the last clone.
#[derive(Clone, Debug)]
pub struct Local {
    profile: Profile,
    context_tokens: usize,
    jobs: mpsc::UnboundedSender<Job>,
    drafts: bool,
}

struct Job {
    request: Request,
    drafts: bool,
    chunks: mpsc::UnboundedSender<Result<Chunk, Error>>,
}

impl Local {
    /// Loads a Llama-architecture model from a folder of safetensors, or by its Hugging Face id,
    /// and quantises it to 8 bits.
    ///
    /// A download shows its progress and needs a Tokio runtime. It goes to the standard Hugging
    /// Face cache, after which no network is needed.
    ///
    /// # Errors
    ///
    /// If the model cannot be found or read, or is not of a supported kind.
    pub async fn load(hub_id_or_folder: impl AsRef<Path>) -> Result<Self, Error> {
        let model = hub_id_or_folder.as_ref();
        let failed = |cause: &dyn std::fmt::Display| {
            Error::new(ErrorKind::Config, format!("cannot load {}: {cause}", model.display()))
        };
        let files = Files::find(model).await.map_err(|error| failed(&error))?;
        let ((jobs, queue), (ready, loaded)) = (mpsc::unbounded_channel(), oneshot::channel());
        let work = move || match Engine::load(&files) {
            Ok(engine) => {
                let _ = ready.send(Ok(engine.context_tokens()));
                serve(engine, queue);
            }
            Err(error) => drop(ready.send(Err(error))),
        };
        std::thread::Builder::new().name("saidex-local".into()).spawn(work).map_err(|error| failed(&error))?;
        let context_tokens =
            loaded.await.map_err(|_| failed(&"its files are not what they say"))?.map_err(|error| failed(&error))?;
        let mut profile = Profile::new("local", model.display().to_string());
        profile.native_output = true;
        Ok(Self { profile, context_tokens, jobs, drafts: true })
    }

    /// Whether to guess tokens from the source and check them together. It only changes the speed,
    /// apart from near ties. It is on by default.
    #[must_use]
    pub fn drafts(self, drafts: bool) -> Self {
        Self { drafts, ..self }
    }
}

fn serve(mut engine: Engine, mut queue: mpsc::UnboundedReceiver<Job>) {
    while let Some(Job { request, drafts, chunks }) = queue.blocking_recv() {
        let mut listener = |text: &str| {
            if text.is_empty() { !chunks.is_closed() } else { chunks.send(Ok(Chunk::Delta(text.into()))).is_ok() }
        };
        let _ =
            chunks.send(engine.reply(&request, drafts, &mut listener).map(|response| Chunk::End(Box::new(response))));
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
        Ok(Some(self.context_tokens as u64))
    }

    async fn complete(&self, request: &Request) -> Result<Response, Error> {
        let mut chunks = self.stream(request).await?;
        loop {
            if let Chunk::End(response) = chunks.next().await.ok_or_else(stopped)?? {
                return Ok(*response);
            }
        }
    }

    async fn stream<'a>(&'a self, request: &'a Request) -> Result<ChunkStream<'a>, Error> {
        if request.all_tools().next().is_some() {
            return Err(Error::new(ErrorKind::Unsupported, "the embedded model does not call tools"));
        }
        let (chunks, mut received) = mpsc::unbounded_channel();
        self.jobs.send(Job { request: request.clone(), drafts: self.drafts, chunks }).map_err(|_| stopped())?;
        Ok(futures_util::stream::poll_fn(move |context| received.poll_recv(context)).boxed())
    }
}
