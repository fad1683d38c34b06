//! OpenAI's Batch API.

use std::time::Duration;

use saidex_core::provider::{
    BatchApi, BatchLimits, BatchStatus, PendingBatch, Request, Response, SubmittedBatch, async_trait,
};
use saidex_core::{Error, ErrorKind};
use saidex_http::reqwest::Method;
use saidex_http::{Call, Failure, from_json, request_id, text_at};
use serde_json::{Value, json};

use crate::{Api, OpenAi};

/// Each line of the file is JSON, so none starts with the two hyphens of a boundary.
const FORM: &str = "multipart/form-data; boundary=saidex";
const FORM_START: &str = "--saidex\r\nContent-Disposition: form-data; name=\"purpose\"\r\n\r\nbatch\r\n\
    --saidex\r\nContent-Disposition: form-data; name=\"file\"; filename=";
const FORM_END: &str = "\n\r\n--saidex--\r\n";

/// The key of the metadata under which a batch has the id of its first request.
const LABEL: &str = "saidex";

/// How often, and how many times, an uploaded file is asked about.
const FILE_POLL: (Duration, usize) = (Duration::from_millis(500), 1200);

fn file_name(first_request: &str) -> String {
    format!("saidex-{first_request}.jsonl")
}

/// Azure capitalises some of them.
fn status(object: &Value) -> String {
    text_at(object, "status").to_lowercase()
}

impl OpenAi {
    fn batch_url(&self) -> &'static str {
        if self.0.api == Api::Responses { "/v1/responses" } else { "/v1/chat/completions" }
    }

    async fn fetch_json(&self, call: Call) -> Result<Value, Error> {
        self.0.endpoint.fetch_json(self.wire(), call).await
    }

    /// Makes a batch of an uploaded file, once that is processed. Azure refuses it before.
    async fn create(&self, mut file: Value, label: &str) -> Result<Value, Error> {
        let (id, (interval, tries)) = (text_at(&file, "id").to_owned(), FILE_POLL);
        for _ in 0..tries {
            if !matches!(&*status(&file), "pending" | "running" | "uploaded") {
                break;
            }
            tokio::time::sleep(interval).await;
            file = self.0.endpoint.get_if_there(self.wire(), &format!("files/{id}")).await?;
        }
        let order = json!({"input_file_id": id, "endpoint": self.batch_url(), "completion_window": "24h", "metadata": {LABEL: label}});
        self.fetch_json(Call::plain(Method::POST, "batches", order.to_string().into())).await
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
        let label = lines.first().map(|line| request_id(line)).unwrap_or_default();
        let name = format!("{:?}\r\nContent-Type: application/jsonl\r\n\r\n", file_name(&label));
        let form = [FORM_START, &name, &lines.join("\n"), FORM_END].concat();
        let file =
            self.fetch_json(Call::plain(Method::POST, "files", form.into()).header("content-type", FORM)).await?;
        let mut batch = SubmittedBatch { id: String::new(), files: vec![text_at(&file, "id").into()] };
        match self.create(file, &label).await {
            Ok(created) => batch.id = text_at(&created, "id").into(),
            // Azure says at once that its queue is full.
            Err(error) if error.to_string().to_lowercase().contains("enqueued token") => {
                self.delete(&batch).await?;
                return Err(Error::new(ErrorKind::RateLimit, error.to_string()));
            }
            // The batch may exist, and need its file.
            Err(error) if error.kind().may_have_taken_effect() => return Err(error),
            Err(error) => {
                // Nothing else will ever know of the file.
                let _ = self.delete(&batch).await;
                return Err(error);
            }
        }
        Ok(batch)
    }

    async fn find(&self, pending: &PendingBatch) -> Result<Vec<SubmittedBatch>, Error> {
        let list = |path: &'static str| {
            let page = move |after: Option<&str>| {
                format!("{path}limit=100{}", after.map(|id| format!("&after={id}")).unwrap_or_default())
            };
            self.0
                .endpoint
                .list(self.wire(), page, |entry| entry["created_at"].as_i64().is_none_or(|time| time >= pending.since))
        };
        let (batches, mut files) = (list("batches?").await?, list("files?purpose=batch&").await?);
        files.retain(|file| file["filename"] == file_name(&pending.first_request));
        let is_ours = |batch: &&Value| {
            batch["metadata"][LABEL] == *pending.first_request
                || files.iter().any(|file| file["id"] == batch["input_file_id"])
        };
        let found = batches.iter().filter(is_ours).map(|batch| SubmittedBatch {
            id: text_at(batch, "id").into(),
            files: vec![text_at(batch, "input_file_id").into()],
        });
        let found = Vec::from_iter(found);
        // A file that never became a batch still holds the user's documents.
        let orphans = files
            .iter()
            .map(|file| text_at(file, "id").to_owned())
            .filter(|id| !found.iter().any(|batch| batch.files.contains(id)));
        self.delete(&SubmittedBatch { id: String::new(), files: orphans.collect() }).await?;
        Ok(found)
    }

    async fn poll(&self, batch: &mut SubmittedBatch) -> Result<BatchStatus, Error> {
        let state = self.fetch_json(Call::plain(Method::GET, format!("batches/{}", batch.id), Vec::new())).await?;
        match &*status(&state) {
            "completed" | "expired" | "cancelled" => {}
            "failed" => {
                let error = &state["errors"]["data"][0];
                let kind =
                    if error["code"] == "token_limit_exceeded" { ErrorKind::RateLimit } else { ErrorKind::Request };
                let cause = format!("the batch was refused: {}", text_at(error, "message"));
                return Ok(BatchStatus::Refused(self.0.endpoint.error(Failure::new(kind, cause))));
            }
            _ => return Ok(BatchStatus::Running),
        }
        let mut results = String::new();
        for file in
            ["output_file_id", "error_file_id"].into_iter().map(|key| text_at(&state, key)).filter(|id| !id.is_empty())
        {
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
