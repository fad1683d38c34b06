//! Which price applies to a call.

use super::{Profile, Request, Response};
use crate::outcome::Cost;

impl Request {
    /// What the response to this request cost: by the user's own price, else as the service says, else by
    /// the table of the feature `prices`. None if that is not known.
    pub fn cost(&self, profile: &Profile, response: &Response) -> Option<Cost> {
        // Every reply has tokens both ways, so a zero is a count that the server did not give.
        let is_counted = response.usage.input_tokens > 0 && response.usage.output_tokens > 0;
        match self.price {
            Some(price) if is_counted => price.of(&response.usage, response.is_batch),
            _ => response.cost.or_else(|| is_counted.then(|| listed(profile, response)).flatten()),
        }
    }
}

#[cfg(not(feature = "prices"))]
fn listed(_: &Profile, _: &Response) -> Option<Cost> {
    None
}

#[cfg(feature = "prices")]
fn listed(profile: &Profile, response: &Response) -> Option<Cost> {
    use genai_prices::{PriceRequest, UsageKey};

    // The name that traces use, and the table's. A server of the user's own has neither.
    let provider = match &*profile.name {
        "azure.ai.openai" => "azure",
        "aws.bedrock" => "aws",
        "gcp.gemini" | "gcp.vertex_ai" => "google",
        "mistral_ai" => "mistral",
        name @ ("anthropic" | "deepseek" | "groq" | "openai" | "openrouter") => name,
        _ => return None,
    };
    let usage = &response.usage;
    let counts = [
        (UsageKey::INPUT_TOKENS, usage.input_tokens),
        (UsageKey::CACHE_READ_TOKENS, usage.cache_read_tokens),
        (UsageKey::CACHE_WRITE_TOKENS, usage.cache_write_tokens),
        (UsageKey::OUTPUT_TOKENS, usage.output_tokens),
    ];
    let counts = counts.into_iter().map(|(key, tokens)| (key, tokens as f64)).collect();
    // A deployment or an alias has a name of the user's choosing, so the model that answered comes first.
    response.model.iter().chain([&profile.model]).find_map(|model| {
        let request = PriceRequest::new(model, &counts).with_provider_id(provider);
        let request = if response.is_batch { request.with_price_context("processing", "batch") } else { request };
        Cost::from_dollars(genai_prices::calculate(&request).ok()?.total_price)
    })
}
