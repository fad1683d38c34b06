//! A mock of OpenAI's and Anthropic's Batch APIs that keeps its files and batches. Each document is `~number~`.

use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use super::formats::{Format, Said};
use super::mock::{Ending, Mock, Received, Reply};

#[derive(Default)]
pub struct Service {
    /// The name and the requests of each file. Its id is its position.
    pub files: Vec<(String, Vec<Value>)>,
    /// The order and the requests of each batch.
    pub batches: Vec<(Value, Vec<Value>)>,
    pub deleted: Vec<String>,
    pub is_running: bool,
    /// The reply to the next request that starts so never arrives, though the request takes effect.
    pub stalls_on: Option<&'static str>,
    /// The next batch is made, but this is sent back in its place.
    pub garbled_reply: Option<&'static str>,
    /// A larger batch fails, as one does that is past the queue's limit on tokens.
    pub max_requests: Option<usize>,
    /// Whether a file must be asked about once before it is processed, and statuses have a capital.
    pub is_azure: bool,
    processed: Vec<String>,
}

const CREATED: (u64, &str) = (4_000_000_000, "2096-10-02T07:06:40Z");

pub async fn start(format: Format, service: Service) -> (Mock, Arc<Mutex<Service>>) {
    let service = Arc::new(Mutex::new(service));
    let state = service.clone();
    let mock = Mock::answering(move |_, request| {
        let mut service = state.lock().unwrap();
        let reply = service.answer(format, request);
        match service.stalls_on.take_if(|start| request.head.starts_with(*start)) {
            Some(_) => Reply { chunks: Vec::new(), ..reply.ending(Ending::Stall) },
            None => reply,
        }
    });
    (mock.await, service)
}

impl Service {
    fn answer(&mut self, format: Format, request: &Received) -> Reply {
        let line =
            request.head.split(['?', '\r']).next().unwrap().trim_end_matches(" HTTP/1.1").replace("/messages", "");
        let page = |data: Vec<Value>| json!({"object": "list", "data": data, "has_more": false, "first_id": null, "last_id": null});
        let number = |id: &str| id[1..].parse::<usize>().unwrap();
        let body = match Vec::from_iter(line.split('/'))[..] {
            ["POST ", _, "files"] => {
                let name = request.text.split("filename=\"").nth(1).unwrap().split('"').next().unwrap();
                let lines = request.text.lines().filter(|line| line.starts_with('{'));
                self.files.push((name.into(), lines.map(|line| line.parse().unwrap()).collect()));
                self.file(self.files.len() - 1)
            }
            ["POST ", _, "batches"] => {
                let requests = match request.body["input_file_id"].as_str() {
                    Some(id) if self.file(number(id))["status"] != "processed" => return Reply::status(400, "{}"),
                    Some(id) => self.files[number(id)].1.clone(),
                    None => request.body["requests"].as_array().unwrap().clone(),
                };
                self.batches.push((request.body.clone(), requests));
                if let Some(body) = self.garbled_reply.take() {
                    return Reply::status(200, body);
                }
                self.batch(format, self.batches.len() - 1)
            }
            ["GET ", _, "files"] => page((0..self.files.len()).rev().map(|file| self.file(file)).collect()),
            ["GET ", _, "batches"] => {
                page((0..self.batches.len()).rev().map(|batch| self.batch(format, batch)).collect())
            }
            ["GET ", _, "files", id] => {
                self.processed.push(id.into());
                self.file(number(id))
            }
            ["GET ", _, "batches", id] => self.batch(format, number(id)),
            ["GET ", _, _, id, "content" | "results"] => {
                return Reply::status(
                    200,
                    String::from_iter(self.batches[number(id)].1.iter().rev().map(|request| result(format, request))),
                );
            }
            ["DELETE ", _, _, id] => json!({"id": self.deleted.push_mut(id.into())}),
            _ => panic!("{line}"),
        };
        Reply::status(200, body)
    }

    fn file(&self, number: usize) -> Value {
        let id = format!("f{number}");
        let status = if self.is_azure && !self.processed.contains(&id) { "pending" } else { "processed" };
        json!({"id": id, "object": "file", "bytes": 1, "created_at": CREATED.0, "filename": self.files[number].0, "purpose": "batch", "status": status})
    }

    fn batch(&self, format: Format, number: usize) -> Value {
        let (id, (order, requests)) = (format!("b{number}"), &self.batches[number]);
        if format == Format::Messages {
            return json!({
                "id": id, "type": "message_batch", "created_at": CREATED.1, "expires_at": CREATED.1,
                "processing_status": if self.is_running { "in_progress" } else { "ended" }, "results_url": format!("/v1/messages/batches/{id}/results"),
                "request_counts": {"processing": 0, "succeeded": requests.len(), "errored": 0, "canceled": 0, "expired": 0},
            });
        }
        let status = match self.is_running {
            _ if self.max_requests.is_some_and(|most| requests.len() > most) => "failed",
            true => "in_progress",
            false if self.is_azure => "Completed",
            false => "completed",
        };
        let errors = (status == "failed")
            .then(|| json!({"data": [{"code": "token_limit_exceeded", "message": "Enqueued token limit reached"}]}));
        json!({
            "id": id, "object": "batch", "created_at": CREATED.0, "status": status, "errors": errors, "completion_window": "24h",
            "endpoint": order["endpoint"], "input_file_id": order["input_file_id"], "metadata": order["metadata"],
            "output_file_id": format!("o{number}"), "error_file_id": self.is_azure.then_some(""),
        })
    }
}

/// The first answer for 1 is bad.
fn result(format: Format, request: &Value) -> String {
    let text = request.to_string();
    let number = text.split('~').nth(1).unwrap();
    let body = format.body(Said::Text(if number == "1" && !text.contains("assistant") { "no idea" } else { number }));
    let line = match format {
        Format::Messages => {
            json!({"custom_id": request["custom_id"], "result": {"type": "succeeded", "message": body}})
        }
        _ => json!({"custom_id": request["custom_id"], "response": {"status_code": 200, "body": body}, "error": null}),
    };
    format!("{line}\n")
}
