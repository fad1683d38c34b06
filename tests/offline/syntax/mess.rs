//! Properties of the reader, on values rendered with random mess.

use proptest::prelude::*;
use saidex::testing::Scripted;
use saidex::{Date, Event, Extract, Strategy as Asking};
use serde_json::Value;

use crate::support::types::{Currency, Invoice, Line};
use crate::support::verdict::seeded;

fn text() -> impl Strategy<Value = String> {
    let pieces = [
        "a", "Zoë", " ", "\"", "'", "\\", "\n", "{", "]", ",", ":", "//", "```", "</think>", "&", "<b>", "🚀", "007",
        "null", "...",
    ];
    proptest::collection::vec(proptest::sample::select(pieces.to_vec()), 0..6).prop_map(|pieces| pieces.concat())
}

fn invoice() -> impl Strategy<Value = Invoice> {
    let amount = || (-99_999..9_999_999_i32).prop_map(|cents| f64::from(cents) / 100.0);
    let line = (text(), any::<u32>(), amount()).prop_map(|(description, quantity, unit_price)| Line {
        description,
        quantity,
        unit_price,
    });
    let date =
        (1900..2100_i16, 1..=12_i8, 1..=28_i8).prop_map(|(year, month, day)| Date::new(year, month, day).unwrap());
    let currency = proptest::sample::select(vec![Currency::Usd, Currency::Brl]);
    (
        text(),
        date,
        currency,
        amount(),
        any::<bool>(),
        proptest::collection::vec(line, 0..3),
        proptest::option::of(text()),
    )
        .prop_map(|(number, issued, currency, total, paid, lines, note)| Invoice {
            number,
            issued,
            currency,
            total,
            paid,
            lines,
            note,
        })
}

/// Renders a value, with each choice of style taken from a list of random numbers.
struct Mess(std::iter::Cycle<std::vec::IntoIter<usize>>);

fn mess() -> impl Strategy<Value = Vec<usize>> {
    proptest::collection::vec(0..60_usize, 97)
}

impl Mess {
    fn new(choices: Vec<usize>) -> Self {
        Self(choices.into_iter().cycle())
    }

    fn pick<T: Clone>(&mut self, options: &[T]) -> T {
        options[self.0.next().unwrap() % options.len()].clone()
    }

    fn surround(&mut self, answer: &str) -> String {
        let before =
            self.pick(&["", "Sure [1]:\n", "```json\n", "\u{FEFF}", "<think>{\"total\": 1</think>", "It's {here}: "]);
        format!("{before}{answer}{}", self.pick(&["", "\n```", "\nAnything else?", "<|im_end|>"]))
    }

    fn string(&mut self, text: &str) -> String {
        let json = Value::from(text).to_string();
        let single = format!("'{}'", text.replace('\\', "\\\\").replace('\'', "\\'"));
        self.pick(&[json.clone(), single, json.replace('ë', "\\u00eb").replace('🚀', "\\ud83d\\ude80")])
    }

    fn members(&mut self, open: char, members: Vec<String>, close: char) -> String {
        let mut out = String::from(open);
        for (position, member) in members.iter().enumerate() {
            out += if position > 0 {
                self.pick(&[",", ", ", "\n", ",, ", "，", ", // why\n", " /* x */ ,"])
            } else {
                self.pick(&["", "\n  "])
            };
            out += member;
        }
        format!("{out}{}{close}", self.pick(&["", ",", " ", "\u{200B}\n"]))
    }

    fn json(&mut self, value: &Value) -> String {
        match value {
            Value::Null => self.pick(&["null", "None", "undefined"]).into(),
            Value::Bool(true) => self.pick(&["true", "True", "\"yes\"", "1"]).into(),
            Value::Bool(false) => self.pick(&["false", "False", "'No'", "0"]).into(),
            Value::Number(number) => {
                self.pick(&[number.to_string(), format!("\"{number}\""), format!("\"{number} USD\"")])
            }
            Value::String(text) => self.string(text),
            Value::Array(items) => {
                let items = items.iter().map(|item| self.json(item)).collect();
                self.members('[', items, ']')
            }
            Value::Object(entries) => {
                let entry = |(key, value): (&String, &Value)| {
                    let key = self.pick(&[
                        format!("\"{key}\""),
                        key.clone(),
                        format!("'{}'", key.to_uppercase()),
                        format!("“{key}”"),
                    ]);
                    format!("{key}{}{}", self.pick(&[":", ": ", " : ", "："]), self.json(value))
                };
                let entries = entries.iter().map(entry).collect();
                self.members('{', entries, '}')
            }
        }
    }

    fn xml(&mut self, name: &str, value: &Value) -> String {
        let content = match value {
            Value::Null => return String::new(),
            Value::String(text) => format!("<![CDATA[{text}]]>"),
            Value::Array(items) => items.iter().map(|item| self.xml("item", item)).collect(),
            Value::Object(entries) => entries.iter().map(|(key, value)| self.xml(key, value)).collect(),
            scalar => scalar.to_string(),
        };
        let (name, gap) = (self.pick(&[name.to_owned(), name.to_uppercase()]), self.pick(&["", "\n ", "<!-- x -->"]));
        let name = if name == "ITEM" { "item".into() } else { name };
        format!("<{name}>{gap}{content}{gap}</{name}>")
    }
}

/// The last partial value, and the result.
fn streamed(reply: &str, strategy: Asking, delta_chars: usize) -> (String, Option<Invoice>) {
    let model = Scripted::new([reply]).delta_chars(delta_chars);
    let mut stream = Invoice::extractor(&model).strategy(strategy).attempts(1).stream(format!("null {reply}"));
    let mut last = String::new();
    loop {
        match futures_util::FutureExt::now_or_never(stream.next()).unwrap().unwrap() {
            Event::Partial(partial) => last = format!("{partial:?}"),
            Event::Done(run) => return (last, run.result.ok()),
            _ => panic!("there is one attempt"),
        }
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn a_messy_value_reads_back_equal(invoice in invoice(), choices in mess()) {
        let (mut mess, value) = (Mess::new(choices), serde_json::to_value(&invoice).unwrap());
        let (json, xml) = (mess.json(&value), mess.xml("invoice", &value));
        let (json, xml) = (mess.surround(&json), mess.surround(&xml));
        prop_assert_eq!(saidex::parse::<Invoice>(&json).map(|parsed| parsed.value), Ok(invoice.clone()), "{}", json);
        prop_assert_eq!(saidex::parse_xml::<Invoice>(&xml).map(|parsed| parsed.value), Ok(invoice), "{}", xml);
    }

    #[test]
    fn the_answer_s_json_needs_no_repair(invoice in invoice(), choices in mess()) {
        let reply = Mess::new(choices).json(&serde_json::to_value(&invoice).unwrap());
        let run = futures_util::FutureExt::now_or_never(Invoice::extractor(&Scripted::new([reply])).run("text")).unwrap();
        let again = saidex::parse::<Invoice>(&run.stats.answer.unwrap()).unwrap();
        prop_assert_eq!((again.value, again.repairs), (invoice, Vec::new()));
    }
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn no_proper_prefix_or_suffix_is_accepted(invoice in invoice(), choices in mess()) {
        let (mut mess, value) = (Mess::new(choices), serde_json::to_value(&invoice).unwrap());
        let (object, list, xml) = (mess.json(&value), mess.json(&value["lines"]), mess.xml("invoice", &value));
        let cuts = |text: &str| text.char_indices().skip(1).flat_map(|(at, _)| [text[..at].to_owned(), text[at..].to_owned()]).collect::<Vec<_>>();
        for cut in cuts(&object) {
            prop_assert!(saidex::parse::<Invoice>(&cut).is_err() && saidex::parse::<Vec<Line>>(&cut).is_err(), "{}", cut);
        }
        for cut in cuts(&list) {
            prop_assert!(saidex::parse::<Vec<Line>>(&cut).is_err(), "{}", cut);
        }
        for cut in cuts(&xml) {
            prop_assert!(saidex::parse_xml::<Invoice>(&cut).is_err(), "{}", cut);
        }
    }

    #[test]
    fn any_split_streams_to_the_same_end(invoice in invoice(), choices in mess(), delta_chars in 2..40_usize) {
        let (mut mess, value) = (Mess::new(choices), serde_json::to_value(&invoice).unwrap());
        for (answer, strategy) in [(mess.json(&value), Asking::Json), (mess.xml("invoice", &value), Asking::Xml)] {
            let reply = mess.surround(&answer);
            let whole = streamed(&reply, strategy, usize::MAX);
            prop_assert_eq!(whole.1.as_ref(), Some(&invoice));
            prop_assert!(whole.0.contains("paid: true") == invoice.paid, "{} from {:?}", whole.0, reply);
            prop_assert_eq!(&streamed(&reply, strategy, 1), &whole, "{}", reply);
            prop_assert_eq!(&streamed(&reply, strategy, delta_chars), &whole, "{}", reply);
        }
    }
}
