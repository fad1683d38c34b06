//! The usual way to use a schema-enforcing server, to compare with.

use std::sync::Arc;

use saidex::provider::{Output, Profile, Request, Response, async_trait};
use saidex::{Error, Provider};

/// Puts the JSON Schema in the prompt, in place of ours.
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
