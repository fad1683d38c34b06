//! Layers around a provider, which make it behave as another would.

use std::sync::Arc;

use saidex::provider::{Output, Profile, Request, Response, async_trait};
use saidex::{Error, Provider};

/// The usual way to use a schema-enforcing server: the JSON Schema is in the prompt, in place of ours.
#[derive(Clone)]
pub struct SchemaPrompt(pub Arc<dyn Provider>);

#[async_trait]
impl Provider for SchemaPrompt {
    fn profile(&self) -> &Profile {
        self.0.profile()
    }

    async fn complete(&self, request: &Request) -> Result<Response, Error> {
        let mut request = request.clone();
        if let Output::Native(schema) = &request.output {
            request.system = format!(
                "Extract the data from the document. Answer in JSON that fits this JSON Schema:\n{}",
                schema.json
            )
            .into();
        }
        self.0.complete(&request).await
    }
}

/// A provider that does not say how likely its tokens were.
pub struct WithoutProbabilities(pub Arc<dyn Provider>);

#[async_trait]
impl Provider for WithoutProbabilities {
    fn profile(&self) -> &Profile {
        self.0.profile()
    }

    async fn complete(&self, request: &Request) -> Result<Response, Error> {
        let mut response = self.0.complete(request).await?;
        response.tokens.clear();
        Ok(response)
    }
}
