//! Spans in OpenTelemetry's GenAI conventions. No document, prompt or reply is ever recorded.

use tracing::Span;
use tracing::field::Empty;

use crate::outcome::{Error, Outcome, Stats};
use crate::provider::{Output, Profile, Request, Response};

pub(super) fn run_span(schema: &str) -> Span {
    tracing::info_span!(
        target: "saidex",
        "extract",
        saidex.schema = schema,
        saidex.attempts = Empty,
        error.type = Empty,
        otel.status_code = Empty,
    )
}

pub(super) fn record_run(span: &Span, stats: &Stats) {
    span.record("saidex.attempts", stats.attempts);
    if let Outcome::Failed(kind) = stats.outcome {
        record_failure(span, &kind);
    }
}

pub(super) fn call_span(profile: &Profile, request: &Request) -> Span {
    let sampling = &request.sampling;
    tracing::info_span!(
        target: "saidex",
        "chat",
        otel.name = format_args!("chat {}", profile.model),
        otel.kind = "client",
        otel.status_code = Empty,
        gen_ai.operation.name = "chat",
        gen_ai.provider.name = profile.name,
        gen_ai.request.model = profile.model,
        gen_ai.request.temperature = sampling.temperature,
        gen_ai.request.top_p = sampling.top_p,
        gen_ai.request.max_tokens = sampling.max_tokens,
        gen_ai.request.seed = sampling.seed,
        gen_ai.output.type = if matches!(request.output, Output::Native(_)) { "json" } else { "text" },
        gen_ai.response.id = Empty,
        gen_ai.response.model = Empty,
        gen_ai.response.finish_reasons = Empty,
        gen_ai.usage.input_tokens = Empty,
        gen_ai.usage.output_tokens = Empty,
        gen_ai.usage.cache_read.input_tokens = Empty,
        gen_ai.usage.reasoning.output_tokens = Empty,
        error.type = Empty,
    )
}

pub(super) fn record_call(span: &Span, outcome: &Result<Response, Error>) {
    match outcome {
        Ok(response) => {
            span.record("gen_ai.response.id", response.id.as_deref())
                .record("gen_ai.response.model", response.model.as_deref())
                .record("gen_ai.response.finish_reasons", tracing::field::debug([response.finish.name()]))
                .record("gen_ai.usage.input_tokens", response.usage.input_tokens)
                .record("gen_ai.usage.output_tokens", response.usage.output_tokens)
                .record("gen_ai.usage.cache_read.input_tokens", response.usage.cache_read_tokens)
                .record("gen_ai.usage.reasoning.output_tokens", response.usage.reasoning_tokens);
        }
        Err(error) => record_failure(span, &error.kind()),
    }
}

fn record_failure(span: &Span, kind: &dyn std::fmt::Debug) {
    span.record("error.type", tracing::field::debug(kind)).record("otel.status_code", "ERROR");
}

pub(super) fn tool_span(name: &str, call_id: &str) -> Span {
    tracing::info_span!(
        target: "saidex",
        "execute_tool",
        otel.name = format_args!("execute_tool {name}"),
        gen_ai.operation.name = "execute_tool",
        gen_ai.tool.name = name,
        gen_ai.tool.call.id = call_id,
    )
}
