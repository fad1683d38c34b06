//! What a stored reply is found by.

use super::{Output, Request, Sampling, Turn};
use crate::fingerprint::{Fingerprint, combined, stable_hash};
use crate::source::Input;

/// What a call is about, apart from how saidex words it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Identity {
    /// None for a request that no extractor made.
    pub input: Option<Input>,
    /// A hash of the schema, the instructions, the examples, the tools and the strategy.
    pub task: u64,
    /// A hash of what the model and the tools have said so far.
    pub history: u64,
    pub released: Released,
}

/// Version 0.1.0 identified a call by its wording. This is where that differed from today's.
#[derive(Clone, Debug, Default)]
pub(crate) struct Released {
    pub system: Option<String>,
    pub output: Option<Output>,
    /// Words of the re-asks, each as it is now and as it was then.
    pub rewordings: Vec<(String, String)>,
}

impl Request {
    /// What to store the reply under, so that the same call finds it in a later process or release.
    pub fn key(&self) -> Fingerprint {
        let Identity { input, task, history, released } = &self.identity;
        let released = self.hash_wording(released);
        let current = input
            .as_ref()
            .map(|input| combined([*task, input.hash(), *history, stable_hash([self.sampling.to_json()])]));
        Fingerprint { current: current.unwrap_or(released), released }
    }

    /// A hash of all that a model would see, which is the same in every process.
    pub fn fingerprint(&self) -> u64 {
        self.hash_wording(&Released::default())
    }

    fn hash_wording(&self, Released { system, output, rewordings }: &Released) -> u64 {
        let output = output.as_ref().unwrap_or(&self.output);
        let mut parts: Vec<Vec<u8>> = vec![system.as_deref().unwrap_or(&self.system).into()];
        for (position, turn) in self.turns.iter().enumerate() {
            let is_reask = position > self.example_turns && !matches!(turn, Turn::Assistant(_));
            let rewordings = rewordings.iter().filter(|_| is_reask);
            parts.push(rewordings.fold(turn.text().to_owned(), |text, (now, then)| text.replace(now, then)).into());
            match turn {
                Turn::User { media, .. } => parts.extend(media.iter().map(|media| media.identity().into())),
                Turn::Assistant(message) => {
                    parts.extend(message.calls.iter().map(|call| [&*call.name, &call.arguments].concat().into()))
                }
                Turn::ToolResult { is_error, .. } => parts.push(vec![u8::from(*is_error)]),
            }
        }
        if let Output::Native(schema) = output {
            parts.push(schema.json.get().into());
        }
        let tools = self.tools.iter().chain(output.tool());
        parts.extend(tools.map(|tool| [&*tool.name, &tool.description, tool.json.get()].concat().into()));
        parts.push(self.sampling.to_json().into());
        stable_hash(parts)
    }
}

impl Sampling {
    fn to_json(&self) -> String {
        let Self { temperature, top_p, max_tokens, seed, effort } = self;
        serde_json::json!([temperature, top_p, max_tokens, seed, effort]).to_string()
    }
}
