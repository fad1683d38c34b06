//! The user's turn: each text between tags that none of them can close.

use serde_json::Value;

use super::Input;
use crate::check::Source;
use crate::provider::Turn;

const TAG: &str = "document";

/// `earlier` are the results of tools that another model called.
pub(crate) fn turn(input: &Input, earlier: &[Source]) -> Turn {
    let sources = || input.sources.iter().chain(earlier).filter(|source| !source.is_blank());
    let tag = unused_tag(sources().flat_map(|source| [source.text(), source.name().unwrap_or_default()]));
    let mut text = String::with_capacity(sources().map(|source| source.text().len() + 64).sum());
    for source in sources() {
        let id = source.name().map(|name| format!(" id={}", Value::from(name))).unwrap_or_default();
        text.extend(["<", &tag, &id, ">\n"]);
        // How the file was saved makes no difference.
        source.text().trim_start_matches('\u{FEFF}').trim_end().lines().for_each(|line| text.extend([line, "\n"]));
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
