//! Recording a real provider's answers, and giving them again.
//!
//! The file is JSON Lines: a header, and then a line for each call.

use std::collections::{HashMap, VecDeque};
use std::fmt::{self, Display};
use std::fs::File;
use std::io::Write;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use serde::{Deserialize, Serialize};

use crate::outcome::{Cause, Error, ErrorKind};
use crate::provider::{Profile, Provider, Request, Response, async_trait};

#[derive(Serialize, Deserialize)]
#[serde(tag = "format")]
enum Header {
    #[serde(rename = "saidex-recording/1")]
    V1 { profile: Profile },
}

#[derive(Debug, Serialize, Deserialize)]
struct Exchange {
    request: String,
    outcome: Result<Response, (ErrorKind, String)>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    cause: Option<Cause>,
}

impl Exchange {
    /// Version 0.1.0 stored no cause, and told a refused schema by these words.
    fn released_cause(&self) -> Option<Cause> {
        const SIGNS: [&str; 5] = ["invalid schema", "grammar", "schema conversion", "too complex", "cannot express"];
        let message = self.outcome.as_ref().err()?.1.to_lowercase();
        SIGNS.iter().any(|sign| message.contains(sign)).then_some(Cause::Schema)
    }
}

fn unusable(cause: impl Display) -> Error {
    Error::new(ErrorKind::Config, format!("the recording is unusable: {cause}"))
}

/// A provider that passes each call on, and writes its outcome to a file.
///
/// The file holds the replies and a hash of each request. It holds no key, header or document.
#[derive(Clone)]
pub struct Recorder {
    provider: Arc<dyn Provider>,
    file: Arc<Mutex<File>>,
}

impl Recorder {
    /// Starts a new file at `path`.
    ///
    /// # Errors
    ///
    /// If the file cannot be written.
    pub fn new(provider: impl Provider, path: impl AsRef<Path>) -> Result<Self, Error> {
        let file =
            File::create(&path).map_err(|error| unusable(format_args!("{}: {error}", path.as_ref().display())))?;
        let recorder = Self { provider: Arc::new(provider), file: Arc::new(Mutex::new(file)) };
        recorder.write(&Header::V1 { profile: recorder.profile().clone() })?;
        Ok(recorder)
    }

    fn write(&self, line: &impl Serialize) -> Result<(), Error> {
        let line = serde_json::to_string(line).map_err(unusable)? + "\n";
        self.file.lock().unwrap_or_else(PoisonError::into_inner).write_all(line.as_bytes()).map_err(unusable)
    }
}

#[async_trait]
impl Provider for Recorder {
    fn profile(&self) -> &Profile {
        self.provider.profile()
    }

    async fn complete(&self, request: &Request) -> Result<Response, Error> {
        let outcome = self.provider.complete(request).await;
        self.write(&Exchange {
            request: request.key().to_string(),
            cause: outcome.as_ref().err().and_then(Error::known_cause),
            outcome: outcome.clone().map_err(|error| (error.kind(), error.to_string())),
        })?;
        outcome
    }

    async fn context_tokens(&self) -> Result<Option<u64>, Error> {
        self.provider.context_tokens().await
    }
}

impl fmt::Debug for Recorder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Recorder").field("profile", self.profile()).finish_non_exhaustive()
    }
}

/// A provider that answers from a [`Recorder`]'s file. Calls may come in any order.
///
/// A request that was not recorded, such as one with changed instructions, is an error.
#[derive(Clone, Debug)]
pub struct Replay {
    profile: Profile,
    exchanges: Arc<Mutex<HashMap<String, VecDeque<Exchange>>>>,
}

impl Replay {
    /// Reads a recording.
    ///
    /// # Errors
    ///
    /// If the file cannot be read, or is not a recording of this format.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let text = std::fs::read_to_string(&path)
            .map_err(|error| unusable(format_args!("{}: {error}", path.as_ref().display())))?;
        let mut lines = serde_json::Deserializer::from_str(text.trim_start_matches('\u{FEFF}'));
        let Header::V1 { profile } = Header::deserialize(&mut lines).map_err(unusable)?;
        let mut exchanges: HashMap<_, VecDeque<_>> = HashMap::new();
        for exchange in lines.into_iter() {
            let exchange: Exchange = exchange.map_err(unusable)?;
            exchanges.entry(exchange.request.clone()).or_default().push_back(exchange);
        }
        Ok(Self { profile, exchanges: Arc::new(Mutex::new(exchanges)) })
    }
}

#[async_trait]
impl Provider for Replay {
    fn profile(&self) -> &Profile {
        &self.profile
    }

    async fn complete(&self, request: &Request) -> Result<Response, Error> {
        let mut exchanges = self.exchanges.lock().unwrap_or_else(PoisonError::into_inner);
        let [current, released] = request.key().spellings();
        let mut take = |key| exchanges.get_mut(key)?.pop_front();
        let found =
            take(&current).or_else(|| take(&released).map(|old| Exchange { cause: old.released_cause(), ..old }));
        let Exchange { outcome, cause, .. } =
            found.ok_or_else(|| unusable("it has no answer to this request: record it again"))?;
        outcome.map_err(|(kind, message)| cause.into_iter().fold(Error::new(kind, message), Error::with_cause))
    }
}
