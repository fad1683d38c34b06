use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use futures_util::StreamExt;

use crate::outcome::{Error, ErrorKind};
use crate::provider::{Chunk, ChunkStream, Output, Profile, Provider, Request, Response, ToolCall, async_trait};

/// A provider that gives the replies of a script in order, and records the requests.
///
/// Clones share the script and the record. A call after the last reply is an error.
#[derive(Clone, Debug)]
pub struct Scripted {
    profile: Profile,
    delta_chars: usize,
    state: Arc<Mutex<State>>,
}

#[derive(Debug, Default)]
struct State {
    script: VecDeque<Result<Response, Error>>,
    requests: Vec<Request>,
}

impl Scripted {
    /// A script of text replies. It offers every strategy: under `Strategy::Tool`, a text becomes
    /// the arguments of the call.
    pub fn new(replies: impl IntoIterator<Item = impl Into<String>>) -> Self {
        replies.into_iter().fold(Self::default(), |script, reply| script.then(Response::text(reply)))
    }

    /// Adds a response, which can be cut short, refused or have usage.
    #[must_use]
    pub fn then(self, response: Response) -> Self {
        self.state().script.push_back(Ok(response));
        self
    }

    /// Adds a turn that calls tools, each given by its name and its arguments as JSON.
    #[must_use]
    pub fn then_call<'a>(self, calls: impl IntoIterator<Item = (&'a str, &'a str)>) -> Self {
        let (mut response, turn) = (Response::default(), self.state().script.len());
        let call = |(number, (name, arguments)): (usize, (&str, &str))| ToolCall {
            id: format!("call_{turn}_{number}"),
            name: name.into(),
            arguments: arguments.into(),
        };
        response.message.calls.extend(calls.into_iter().enumerate().map(call));
        self.then(response)
    }

    /// Adds a failed call.
    #[must_use]
    pub fn then_fail(self, error: Error) -> Self {
        self.state().script.push_back(Err(error));
        self
    }

    /// Replaces what the provider says of itself.
    #[must_use]
    pub fn with_profile(self, profile: Profile) -> Self {
        Self { profile, ..self }
    }

    /// How many characters each piece of a streamed reply has. The default is 4.
    #[must_use]
    pub fn delta_chars(self, chars: usize) -> Self {
        Self { delta_chars: chars.max(1), ..self }
    }

    /// The requests so far.
    pub fn requests(&self) -> Vec<Request> {
        self.state().requests.clone()
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// An empty script.
impl Default for Scripted {
    fn default() -> Self {
        let mut profile = Profile::new("scripted", "scripted");
        (profile.native_output, profile.tool_output) = (true, true);
        (profile.tools_with_native, profile.media) = (true, true);
        Self { profile, delta_chars: 4, state: Arc::default() }
    }
}

#[async_trait]
impl Provider for Scripted {
    fn profile(&self) -> &Profile {
        &self.profile
    }

    async fn complete(&self, request: &Request) -> Result<Response, Error> {
        let mut state = self.state();
        state.requests.push(request.clone());
        let number = state.requests.len();
        let spent = || Err(Error::new(ErrorKind::Config, format!("the script has no reply for call {number}")));
        let mut response = state.script.pop_front().unwrap_or_else(spent)?;
        if let (Output::Tool(schema), true) = (&request.output, response.message.calls.is_empty()) {
            let arguments = std::mem::take(&mut response.message.text);
            response.message.calls.push(ToolCall {
                id: format!("call_{number}"),
                name: schema.name.clone(),
                arguments,
            });
        }
        Ok(response)
    }

    async fn stream<'a>(&'a self, request: &'a Request) -> Result<ChunkStream<'a>, Error> {
        let response = self.complete(request).await?;
        let chars: Vec<char> = response.shown(request).chars().collect();
        let mut chunks: Vec<_> =
            chars.chunks(self.delta_chars).map(|delta| Chunk::Delta(delta.iter().collect())).collect();
        chunks.push(Chunk::End(Box::new(response)));
        Ok(futures_util::stream::iter(chunks).map(Ok).boxed())
    }
}
