//! OpenAI's Batch API.

use saidex_core::provider::{BatchApi, BatchLimits, BatchStatus, Request, Response, SubmittedBatch, async_trait};
use saidex_core::{Error, ErrorKind};
use saidex_http::reqwest::Method;
use saidex_http::{Call, Failure, from_json, text_at};
use serde_json::{Value, json};

use crate::{Api, OpenAi};

/// Each line of the file is JSON, so none starts with the two hyphens of a boundary.
const FORM: &str = "multipart/form-data; boundary=saidex";
const FORM_START: &str = "--saidex\r\nContent-Disposition: form-data; name=\"purpose\"\r\n\r\nbatch\r\n\
    --saidex\r\nContent-Disposition: form-data; name=\"file\"; filename=\"batch.jsonl\"\r\nContent-Type: application/jsonl\r\n\r\n";
const FORM_END: &str = "\n\r\n--saidex--\r\n";

impl OpenAi {
    fn batch_url(&self) -> &'static str {
        if self.0.api == Api::Responses { "/v1/responses" } else { "/v1/chat/completions" }
    }

    async fn fetch_json(&self, call: Call) -> Result<Value, Error> {
        self.0.endpoint.fetch_json(self.wire(), call).await
    }
}

#[async_trait]
impl BatchApi for OpenAi {
    fn limits(&self) -> BatchLimits {
        BatchLimits { requests: 50_000, bytes: 199_000_000 }
    }

    fn encode(&self, id: &str, request: &Request) -> Result<String, Error> {
        let body = self.0.endpoint.body_of(self.wire().call(request, false)?);
        Ok(format!(
            r#"{{"custom_id":"{id}","method":"POST","url":"{}","body":{}}}"#,
            self.batch_url(),
            String::from_utf8_lossy(&body)
        ))
    }

    async fn submit(&self, lines: &[String]) -> Result<SubmittedBatch, Error> {
        let form = [FORM_START, &lines.join("\n"), FORM_END].concat();
        let file =
            self.fetch_json(Call::plain(Method::POST, "files", form.into()).header("content-type", FORM)).await?;
        let mut batch = SubmittedBatch { id: String::new(), files: vec![text_at(&file, "id").into()] };
        let order = json!({"input_file_id": file["id"], "endpoint": self.batch_url(), "completion_window": "24h"});
        match self.fetch_json(Call::plain(Method::POST, "batches", order.to_string().into())).await {
            Ok(created) => batch.id = text_at(&created, "id").into(),
            Err(error) => {
                // Nothing else will ever know of the file.
                let _ = self.delete(&batch).await;
                return Err(error);
            }
        }
        Ok(batch)
    }

    async fn poll(&self, batch: &mut SubmittedBatch) -> Result<BatchStatus, Error> {
        let state = self.fetch_json(Call::plain(Method::GET, format!("batches/{}", batch.id), Vec::new())).await?;
        match text_at(&state, "status") {
            "completed" | "expired" | "cancelled" => {}
            "failed" => {
                let cause = format!("the batch was refused: {}", text_at(&state["errors"]["data"][0], "message"));
                return Ok(BatchStatus::Refused(self.0.endpoint.error(Failure::new(ErrorKind::Request, cause))));
            }
            _ => return Ok(BatchStatus::Running),
        }
        let mut results = String::new();
        for file in ["output_file_id", "error_file_id"].into_iter().filter_map(|key| state[key].as_str()) {
            let content = self
                .0
                .endpoint
                .fetch(self.wire(), Call::plain(Method::GET, format!("files/{file}/content"), Vec::new()))
                .await?;
            results.extend([&String::from_utf8_lossy(&content), "\n"]);
            batch.files.push(file.into());
        }
        Ok(BatchStatus::Ended(results))
    }

    fn decode(&self, request: &Request, line: &str) -> Result<Response, Error> {
        let read = || {
            let line: Value = from_json(line.as_bytes())?;
            let body = line["response"]["body"].to_string();
            match line["response"]["status_code"].as_u64().and_then(|status| u16::try_from(status).ok()) {
                Some(200) => self.wire().response(request, body.as_bytes()),
                Some(status) => self.wire().failure(request, status, body.as_bytes()),
                None => Err(Failure::new(
                    ErrorKind::Timeout,
                    format!("the batch ended before this request: {}", text_at(&line["error"], "code")),
                )),
            }
        };
        read().map_err(|failure| self.0.endpoint.error_about(request, failure))
    }

    async fn delete(&self, batch: &SubmittedBatch) -> Result<(), Error> {
        for file in &batch.files {
            self.0.endpoint.delete(self.wire(), format!("files/{file}")).await?;
        }
        Ok(())
    }
}
