//! Anthropic's Message Batches API.

use saidex_core::provider::{
    BatchApi, BatchLimits, BatchStatus, PendingBatch, Request, Response, SubmittedBatch, async_trait,
};
use saidex_core::{Error, ErrorKind};
use saidex_http::reqwest::Method;
use saidex_http::{Call, Failure, Wire, from_json, text_at};
use serde::Deserialize;
use serde_json::Value;

use crate::Anthropic;
use crate::messages::Platform;
use crate::response::{Reply, failure};
use crate::wire::VERSION_WITH_SAMPLING;

#[derive(Deserialize)]
struct Line {
    result: Outcome,
}

#[derive(Deserialize)]
struct Outcome {
    #[serde(rename = "type")]
    kind: String,
    message: Option<Reply>,
    error: Option<Value>,
}

fn at(method: Method, rest: &str, body: String) -> Call {
    Call::plain(method, format!("v1/messages/batches{rest}"), body.into())
}

impl Anthropic {
    async fn fetch_json(&self, call: Call) -> Result<Value, Error> {
        self.0.endpoint.fetch_json(&self.0.wire, call).await
    }
}

#[async_trait]
impl BatchApi for Anthropic {
    fn limits(&self) -> BatchLimits {
        BatchLimits { requests: 100_000, bytes: 255_000_000 }
    }

    fn encode(&self, id: &str, request: &Request) -> Result<String, Error> {
        if self.0.wire.platform != Platform::Anthropic {
            return Err(Error::new(ErrorKind::Config, "Bedrock and Vertex AI do not offer Message Batches"));
        }
        let body = self.0.endpoint.body_of(self.0.wire.call(request, false)?);
        Ok(format!(r#"{{"custom_id":"{id}","params":{}}}"#, String::from_utf8_lossy(&body)))
    }

    async fn submit(&self, lines: &[String]) -> Result<SubmittedBatch, Error> {
        let first: Value = lines.first().and_then(|line| line.parse().ok()).unwrap_or_default();
        let mut call = at(Method::POST, "", format!(r#"{{"requests":[{}]}}"#, lines.join(",")));
        if first["params"].get("temperature").or(first["params"].get("top_p")).is_some() {
            call = call.header("anthropic-version", VERSION_WITH_SAMPLING);
        }
        Ok(SubmittedBatch { id: text_at(&self.fetch_json(call).await?, "id").into(), files: Vec::new() })
    }

    /// A batch has no label, so any that was made since then with as many requests may be the one.
    async fn find(&self, pending: &PendingBatch) -> Result<Vec<SubmittedBatch>, Error> {
        let made_at = |batch: &Value| Some(text_at(batch, "created_at").parse::<jiff::Timestamp>().ok()?.as_second());
        let path = |after: Option<&str>| {
            format!("v1/messages/batches?limit=100{}", after.map(|id| format!("&after_id={id}")).unwrap_or_default())
        };
        let batches = self
            .0
            .endpoint
            .list(&self.0.wire, path, |batch| made_at(batch).is_none_or(|time| time >= pending.since))
            .await?;
        let size =
            |batch: &Value| Some(batch["request_counts"].as_object()?.values().filter_map(Value::as_u64).sum::<u64>());
        let alike = batches.iter().filter(|batch| size(batch).is_none_or(|size| size == pending.requests));
        Ok(alike.map(|batch| SubmittedBatch { id: text_at(batch, "id").into(), files: Vec::new() }).collect())
    }

    async fn poll(&self, batch: &mut SubmittedBatch) -> Result<BatchStatus, Error> {
        if self.fetch_json(at(Method::GET, &format!("/{}", batch.id), String::new())).await?["processing_status"]
            != "ended"
        {
            return Ok(BatchStatus::Running);
        }
        // Not the batch's own `results_url`, which could lead the key to another host.
        let results = self
            .0
            .endpoint
            .fetch(&self.0.wire, at(Method::GET, &format!("/{}/results", batch.id), String::new()))
            .await?;
        Ok(BatchStatus::Ended(String::from_utf8_lossy(&results).into_owned()))
    }

    fn decode(&self, request: &Request, line: &str) -> Result<Response, Error> {
        let read = from_json(line.as_bytes()).and_then(|Line { result }| match result {
            Outcome { message: Some(reply), .. } => self.0.wire.read(reply, request),
            Outcome { error: Some(body), .. } => Err(failure(&body["error"], None, request)),
            Outcome { kind, .. } => {
                Err(Failure::new(ErrorKind::Timeout, format!("the batch ended before this request: {kind}")))
            }
        });
        read.map_err(|failure| self.0.endpoint.error_about(request, failure))
    }

    async fn delete(&self, batch: &SubmittedBatch) -> Result<(), Error> {
        self.0.endpoint.delete(&self.0.wire, format!("v1/messages/batches/{}", batch.id)).await
    }
}
