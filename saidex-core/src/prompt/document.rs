//! The user's turn: each text between tags that none of them can close.

use serde_json::Value;

use crate::outcome::ToolUse;
use crate::provider::Turn;
use crate::source::{Input, lines};

const TAG: &str = "document";

/// `earlier` are the calls of tools that another model made.
pub(crate) fn turn(input: &Input, earlier: &[ToolUse]) -> Turn {
    let attribute = |name: &str, value: &str| format!(" {name}={}", Value::from(value));
    let sources = input
        .texts()
        .map(|source| (source.name().map(|name| attribute("id", name)).unwrap_or_default(), source.text()));
    let results = earlier.iter().filter_map(|call| {
        Some((attribute("id", &call.name) + &attribute("arguments", &call.arguments), call.result.as_deref().ok()?))
    });
    let documents: Vec<(String, &str)> = sources.chain(results).collect();
    let tag = unused_tag(documents.iter().flat_map(|(attributes, text)| [attributes, *text]));
    let mut text = String::with_capacity(documents.iter().map(|(_, text)| text.len() + 64).sum());
    for (attributes, document) in &documents {
        text.extend(["<", &tag, attributes, ">\n"]);
        lines(document).for_each(|line| text.extend([line, "\n"]));
        text.extend(["</", &tag, ">\n"]);
    }
    match &input.question {
        Some(question) => text.push_str(question),
        None if text.is_empty() => text.push_str("The document is attached."),
        None => drop(text.pop()),
    }
    Turn::User { text, media: input.media.clone() }
}

/// Our tag, with the lowest number after it that no closing tag in the texts has.
fn unused_tag<'a>(texts: impl Iterator<Item = &'a str>) -> String {
    let closings = texts.flat_map(|text| text.split("</").skip(1)).map(str::trim_start);
    let suffixes =
        closings.filter_map(|rest| rest.split_at_checked(TAG.len()).filter(|(head, _)| head.eq_ignore_ascii_case(TAG)));
    let number = |rest: &str| rest.split(|c: char| !c.is_ascii_digit()).next().and_then(|digits| digits.parse().ok());
    let mut taken: Vec<usize> = suffixes.map(|(_, rest)| number(rest).unwrap_or(0)).collect();
    if taken.is_empty() {
        return TAG.into();
    }
    taken.sort_unstable();
    format!("{TAG}{}", (1..).find(|number| taken.binary_search(number).is_err()).unwrap_or_default())
}
