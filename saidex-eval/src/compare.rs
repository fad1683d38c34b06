//! When two values count as the same.

use std::fmt;
use std::sync::Arc;

use serde_json::Value;
use unicode_normalization::UnicodeNormalization;

type Test = dyn Fn(&Value, &Value) -> bool + Send + Sync;

/// How two values of one field are compared. For a list, it compares the items, in any order.
///
/// Null only ever matches null.
#[derive(Clone)]
pub struct Compare(Arc<Test>);

impl Compare {
    /// Equal as JSON, with numbers compared by value.
    pub fn exact() -> Self {
        Self::within(0.0)
    }

    /// The same, with numbers no further apart than `tolerance`.
    pub fn within(tolerance: f64) -> Self {
        Self::by(move |gold, extracted| {
            // Spreadsheets export numbers as text, and decimals serialise as text.
            let number = |text: &Value, other: &Value| {
                text.as_str()
                    .filter(|_| other.is_number() || tolerance > 0.0)?
                    .trim()
                    .parse()
                    .ok()
                    .filter(Value::is_number)
            };
            let numbers: [Option<Value>; 2] = [number(gold, extracted), number(extracted, gold)];
            let (gold, extracted) = (numbers[0].as_ref().unwrap_or(gold), numbers[1].as_ref().unwrap_or(extracted));
            match (gold.as_i64().zip(extracted.as_i64()), gold.as_f64().zip(extracted.as_f64())) {
                (Some((a, b)), _) => a.abs_diff(b) as f64 <= tolerance,
                (_, Some((a, b))) => (a - b).abs() <= tolerance,
                _ => gold == extracted,
            }
        })
    }

    /// Texts by their letters and digits alone, in any case and Unicode form. A text with none is compared as it is.
    ///
    /// `-5` is then `5`, and `1.5 kg` is `15 kg`: give such a field [`exact`](Self::exact).
    pub fn text() -> Self {
        Self::text_ignoring(&[], &[])
    }

    /// The same, without any of these words at the start or at the end, such as "The" and "Ltd".
    pub fn text_ignoring(leading: &[&str], trailing: &[&str]) -> Self {
        let [leading, trailing] =
            [leading, trailing].map(|phrases| phrases.iter().map(|phrase| words(phrase)).collect::<Vec<_>>());
        let core = move |text: &str| {
            let words = words(text);
            let mut rest = &words[..];
            while let Some(shorter) = (leading.iter().filter_map(|phrase| rest.strip_prefix(&phrase[..])))
                .chain(trailing.iter().filter_map(|phrase| rest.strip_suffix(&phrase[..])))
                .find(|shorter| (1..rest.len()).contains(&shorter.len()))
            {
                rest = shorter;
            }
            if rest.is_empty() { text.trim().to_owned() } else { rest.concat() }
        };
        let exact = Self::exact();
        Self::by(move |gold, extracted| {
            gold.as_str()
                .zip(extracted.as_str())
                .map_or_else(|| exact.matches(gold, extracted), |(a, b)| core(a) == core(b))
        })
    }

    /// By your own test of the gold and the extracted value.
    pub fn by(test: impl Fn(&Value, &Value) -> bool + Send + Sync + 'static) -> Self {
        Self(Arc::new(test))
    }

    pub(crate) fn matches(&self, gold: &Value, extracted: &Value) -> bool {
        self.0(gold, extracted)
    }
}

/// Full stops go first, so that `L.P.` is the word `lp`.
fn words(text: &str) -> Vec<String> {
    let folded = text.nfkc().filter(|&c| c != '.').collect::<String>().to_lowercase();
    folded.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

impl fmt::Debug for Compare {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Compare").finish_non_exhaustive()
    }
}
