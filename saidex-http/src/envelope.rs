/// After this many envelopes in a row that never came again, the server is taken to vary them.
const MAX_MISSES: u8 = 4;

/// The JSON around a stream's text, which most servers repeat byte for byte in every event.
///
/// Recognising it spares parsing a hundred bytes for each few that are new.
#[derive(Debug, Default)]
pub struct Envelope {
    around: Option<(String, String)>,
    misses: u8,
}

impl Envelope {
    /// The text of an event that is otherwise the same as the one learnt.
    pub fn open(&mut self, data: &str) -> Option<String> {
        let (before, after) = self.around.as_ref()?;
        let text = serde_json::from_str(data.strip_prefix(&**before)?.strip_suffix(&**after)?).ok()?;
        self.misses = 0;
        Some(text)
    }

    /// Learns from an event that said nothing but `text`, under `key`.
    pub fn learn(&mut self, data: &str, key: &str, text: &str) {
        self.around = None;
        if self.misses == MAX_MISSES {
            return;
        }
        self.misses += 1;
        let (label, literal) = (format!("\"{key}\":"), serde_json::Value::from(text).to_string());
        if let Some((before, rest)) = data.split_once(&label).filter(|(_, rest)| !rest.contains(&label)) {
            self.around =
                rest.trim_start().strip_prefix(&literal).map(|after| (format!("{before}{label}"), after.into()));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Envelope;

    #[test]
    fn only_the_text_may_differ() {
        let mut envelope = Envelope::default();
        envelope.learn(r#"{"text": "a", "end": null}"#, "text", "a");
        assert_eq!(envelope.open(r#"{"text": "b\"", "end": null}"#).unwrap(), "b\"");
        assert_eq!(envelope.open(r#"{"text": "b", "end": "stop"}"#), None);
        assert_eq!(envelope.open(r#"{"text": "b", "error": "x", "end": null}"#), None);
    }
}
