//! What a server's refusal of a request is about. Every service uses much the same words for that.

use saidex_core::ErrorKind;
use saidex_core::provider::{Cause, Request};

use crate::Failure;

const OVERFLOW: &[&str] = &[
    "context_length_exceeded",
    "exceed_context_size",
    "maximum context length",
    "context window",
    "exceeds the context length",
    "exceeds the available context",
    "exceeds the maximum number of tokens",
    "longer than the maximum model length",
    "longer than the context length",
    "max_model_len",
    "maximum prompt length",
    "prompt is too long",
    "input is too long",
    "too many input tokens",
];

/// A chat template that knows no system turn often complains only of the order of the roles.
const NO_SYSTEM_TEXT: &[&str] = &["system", "developer instruction", "roles", "only user"];

/// Whether these words, in lower case, say that the input does not fit the context.
pub fn is_overflow(words: &str) -> bool {
    OVERFLOW.iter().any(|sign| words.contains(sign))
}

/// The failure, with what its words say of the request that was refused.
pub(crate) fn explained(mut failure: Failure, request: &Request) -> Failure {
    let is_refusal = matches!(failure.kind, ErrorKind::Request | ErrorKind::Unsupported)
        && matches!(failure.status, None | Some(400 | 422));
    let is_unexplained = failure.cause == Some(Cause::Unstated);
    if !is_refusal && !is_unexplained {
        return failure;
    }
    let words = failure.message.to_lowercase();
    // A schema may have a property named `temperature`, so a refused one is left as it is.
    let is_about_output = failure.kind == ErrorKind::Unsupported;
    if is_overflow(&words) {
        (failure.kind, failure.cause) = (ErrorKind::ContextOverflow, None);
    } else if let Some(option) = refused_option(&words, request).filter(|_| !is_about_output) {
        failure.message =
            format!("the model does not take this `{option}`, so change it or leave it unset: {}", failure.message);
        (failure.kind, failure.cause) = (ErrorKind::Request, Some(Cause::Sampling));
    } else if !is_about_output && !request.system.is_empty() && NO_SYSTEM_TEXT.iter().any(|sign| words.contains(sign)) {
        failure.cause = Some(Cause::SystemText);
    } else if !is_about_output && failure.status.is_some() {
        failure.cause = Some(Cause::Unstated);
        let set = Vec::from_iter(set_options(request).map(|(option, _)| option));
        if !set.is_empty() {
            failure.message = format!("{} (the request set: {})", failure.message, set.join(", "));
        }
    }
    failure
}

/// The option that is set and that these words mention first.
fn refused_option(words: &str, request: &Request) -> Option<&'static str> {
    let mentions = set_options(request)
        .filter_map(|(option, names)| Some((names.iter().filter_map(|name| words.find(name)).min()?, option)));
    mentions.min().map(|(_, option)| option)
}

/// The extractor's name for each sampling option that is set, and what servers call it.
fn set_options(request: &Request) -> impl Iterator<Item = (&'static str, &'static [&'static str])> {
    let sampling = &request.sampling;
    let options: [(_, _, &[&str]); 5] = [
        ("temperature", sampling.temperature.is_some(), &["temperature"]),
        ("top_p", sampling.top_p.is_some(), &["top_p", "topp", "top-p"]),
        ("seed", sampling.seed.is_some(), &["seed"]),
        (
            "max_tokens",
            sampling.max_tokens.is_some(),
            &["max_tokens", "max_completion_tokens", "max_output_tokens", "maxoutputtokens"],
        ),
        ("effort", sampling.effort.is_some(), &["effort", "thinking"]),
    ];
    options.into_iter().filter(|(_, is_set, _)| *is_set).map(|(option, _, names)| (option, names))
}
