//! Values that must occur in their source.

use futures_util::FutureExt;
use saidex::testing::Scripted;
use saidex::{Citation, Date, ErrorKind, Extract, Input, Locale, Maybe, Media, Run};
use serde_json::{Value, json};

use crate::support::grounding::Found::{Flagged, Likely, Rejected};
use crate::support::grounding::{Exact, Fuzzy, Plain, check, found, run};
use crate::support::types::Currency;

#[test]
fn texts_match_on_word_boundaries_across_spellings() {
    check::<Plain<String>, _>(&[
        ("Jose Muller", "To: JOSÉ\r\n  MU\u{308}LLER.", Likely("JOSÉ\r\n  MU\u{308}LLER")),
        ("Strasse office 12", "Straße, oﬃce １２", Likely("Straße, oﬃce １２")),
        ("Acme, Inc.", "by Acme™ Inc", Likely("Acme™ Inc")),
        ("東京", "私は東京に住む", Likely("東京")),
        ("서울", "서울에서", Likely("서울")),
        ("กรุงเทพ", "ฉันอยู่กรุงเทพมหานคร", Likely("กรุงเทพ")),
        ("2026-03-01", "on 1 March 2026", Likely("1 March 2026")),
        ("1250", "1,250.00 in all", Likely("1,250.00")),
        ("Anne", "Anne's room", Likely("Anne")),
        ("Ann", "Ann's room", Likely("Ann")),
        ("Northgate", "North\u{AD}gate", Likely("North\u{AD}gate")),
        ("Room 5", "Room 5.Next", Likely("Room 5")),
        ("5 West", "Block A-5 West", Rejected),
        ("?!", "Really ?!", Likely("?!")),
        ("1e3", "Room 1000", Rejected),
        ("かき", "がき", Rejected),
        ("Ann", "Joanna and Anne", Rejected),
        ("can", "I can't", Rejected),
        ("C++", "C and Rust", Rejected),
        ("250", "1,250,000", Rejected),
        ("500", "a loss of -500", Rejected),
        ("500", "(-500), $-500, net:-500, –500", Rejected),
        ("1.10", "clause 1.1", Rejected),
        ("", "anything", Rejected),
        ("-", "anything", Rejected),
    ]);
    check::<Exact<String>, _>(&[
        ("a\nb", "a\r\nb", Likely("a\r\nb")),
        ("Ann", "to Ann", Likely("Ann")),
        ("東京", "私は東京に住む", Likely("東京")),
        ("20", "10-20", Likely("20")),
        ("Ann", "ann, Anne", Rejected),
        ("25", "1,25", Rejected),
        ("5000", "5k", Rejected),
        ("500", "(-500)", Rejected),
        ("", "a", Rejected),
    ]);
}

#[test]
fn a_fuzzy_match_forgives_letters_and_never_a_digit() {
    check::<Fuzzy, _>(&[
        ("Northgate Systems", "by N0rthgate, or Nortgate Sistems Ltd", Likely("Nortgate Sistems")),
        ("Jalan Pudu 55100 Kuala Lumpur", "off JALANPUDU, 55100 KUALA LUMPUR", Likely("JALANPUDU, 55100 KUALA LUMPUR")),
        ("Northgate Systems", "Morthgate Sistems", Likely("Morthgate Sistems")),
        ("Northgate Systems", "the firm Norrthgatte Systems of Leeds", Likely("Norrthgatte Systems")),
        ("Jalan Pudu 55101 Kuala Lumpur", "Jalan Pudu 55100 Kuala Lumpur", Rejected),
        ("Jalan Pudu 5510 Kuala Lumpur", "Jalan Pudu 55100 Kuala Lumpur", Rejected),
        ("a payment of 1.50 each month", "a payment of 150 each month", Rejected),
        ("Northgate Systems", "Southfield Systems", Rejected),
    ]);
}

#[test]
fn numbers_match_by_value() {
    check::<Plain<f64>, _>(&[
        (1_250_000.0, "EUR 1.250.000,00", Likely("1.250.000,00")),
        (1_250_000.5, "1 250 000,5 €", Likely("1 250 000,5")),
        (1250.0, "CHF 1'250.–", Likely("1'250")),
        (184_500.0, "EUR 184,500.", Likely("184,500")),
        (8.7, "TOTAL RM8.70", Likely("8.70")),
        (150.0, "2 150.00", Likely("150.00")),
        (4_200_000_000.0, "$4.2 billion", Likely("4.2")),
        (-500.0, "a loss of (500)", Likely("500")),
        (-5.5, "5.50- off", Likely("5.50")),
        (-5.0, "-$5", Likely("5")),
        (20.0, "10-20", Likely("20")),
        (0.5, "about .5", Likely("5")),
        (1500.0, "合計１５００円", Likely("１５００")),
        (12.0, "zwölf Monate", Likely("zwölf")),
        (125.0, "one hundred and twenty-five days", Likely("one hundred and twenty-five")),
        (8.0, "sizes 6,8,10", Likely("8")),
        (1250.0, "1,250 and 3.50 or 4.5", Likely("1,250")),
        (1250.0, "1.250 and 3,50", Likely("1.250")),
        (1.25, "1,250 and 3.50 or 4,5", Flagged("1,250")),
        (5.0, "see No.5", Likely("5")),
        (3.0, "rated 3/5", Likely("3")),
        (250.0, "in 2026 250 came", Likely("250")),
        (250.0, "1, 250", Likely("250")),
        (2_003_000.0, "two million, three thousand", Likely("two million, three thousand")),
        (-5.0, "a 5-day week (5 days)", Rejected),
        (25.0, "1,250,000.00", Rejected),
        (250.0, "1 250 000", Rejected),
        (500.0, "-500", Flagged("500")),
        (-500.0, "500", Rejected),
        (1249.6, "1250", Rejected),
        (1.0, "money", Rejected),
        (1.0, "twenty-one", Rejected),
        (4.2, "$4.2 billion", Flagged("4.2")),
        (1_000_000.0, "4.2 million", Rejected),
        (12.0, "code A12, at 10:12 on 12/03/2026", Rejected),
        (1.25, "1,250 and 3.50", Flagged("1,250")),
        (4.2, "$4.2\nbillion, 4,2\u{A0}millions", Flagged("4.2")),
        (250.0, "1 250 500 € or 1 250,00 €", Flagged("250")),
        (500.0, "–500", Flagged("500")),
        (2.0, "deux cents, two trillion, two point five", Rejected),
        (7.0, "15 Sept 2026", Rejected),
        (25.0, "aged twenty. Five came", Rejected),
        (5.0, "five cents", Likely("five")),
    ]);
    assert_eq!(found::<Plain<f64>>(1.25, "1.250", Locale::new().decimal_comma()), Rejected);
    assert!(matches!(found::<Plain<f64>>(1250, "1.250", Locale::new().decimal_comma()), Likely(_)));
    check::<Plain<u64>, _>(&[(9_007_199_254_740_993_u64, "9007199254740992", Rejected)]);
}

#[test]
fn dates_and_times_match_by_value() {
    for written in [
        "2026-03-01",
        "1.3.2026",
        "01/03/26",
        "Mar 1, 2026",
        "1 de março de 2026",
        "1st day of MARCH , 2026",
        "01-MAR-26",
        "1er mars 2026",
        "2026年3月1",
        "20260301",
    ] {
        assert_eq!(
            found::<Plain<Date>>("2026-03-01", &format!("Signed {written} 10:30."), Locale::new()),
            Likely(written)
        );
    }
    check::<Plain<Date>, _>(&[
        ("2026-03-01", "21 March 2026", Rejected),
        ("2026-03-01", "March 2026", Rejected),
        ("2018-03-01", "Mar 1 18:24", Rejected),
        ("2026-03-01", "1 3 2026", Rejected),
        ("2026-04-05", "March 1, 2026 - April 5, 2027", Rejected),
        ("2015-03-01", "March 1-15, 2026", Rejected),
        ("2010-03-01", "March 1, 10 am", Rejected),
        ("1918-05-17", "17/05/18", Flagged("17/05/18")),
        ("1965-05-17", "17/05/65", Likely("17/05/65")),
        ("2026-03-04", "from 25/12/2025 to 03/04/2026", Flagged("03/04/2026")),
        ("2026-04-03", "from 12/25/2025 and 12/26/2025 to 03/04/2026", Flagged("03/04/2026")),
        ("2026-03-04", "25/12/2025, 12/25/2025, 03/04/2026", Likely("03/04/2026")),
        ("2026-03-01", "２０２６年３月１日", Likely("２０２６年３月１")),
        ("2015-03-01", "March 1, 15, 2026", Rejected),
        ("2015-03-01", "March 1, 15, at noon", Likely("March 1, 15")),
        ("2026-03-01", "1/3-2026", Rejected),
        ("1930-05-17", "17/05/30", Likely("17/05/30")),
    ]);
    assert_eq!(found::<Plain<Date>>("2026-03-04", "03/04/2026", Locale::new().day_first()), Rejected);
    assert!(matches!(found::<Plain<Date>>("2026-04-03", "03/04/2026", Locale::new().day_first()), Likely(_)));
    check::<Plain<jiff::civil::DateTime>, _>(&[
        ("2026-03-01T21:30:00", "1 March 2026, 9:30 p.m.", Likely("1 March 2026")),
        ("2026-03-01T09:30:00", "1 March 2026, 9:30 p.m.", Rejected),
    ]);
    check::<Plain<jiff::civil::Time>, _>(&[
        ("10:30:00", "TIME:10:30", Likely("10:30")),
        ("01:10:00", "scale 1:100", Rejected),
        ("10:00:00", "10 items", Rejected),
        ("13:30:00", "13:30 am", Likely("13:30")),
        ("06:24:00", "6:24\u{202F}PM", Rejected),
    ]);
    check::<Plain<rust_decimal::Decimal>, _>(&[("12.50", "12,50 €", Likely("12,50"))]);
}

#[test]
fn booleans_and_enums_match_as_words() {
    check::<Plain<bool>, _>(&[
        (true, "Paid: ✓", Likely("✓")),
        (false, "Paid: No", Likely("No")),
        (true, "tax", Rejected),
        (false, "notice", Rejected),
    ]);
    check::<Plain<Currency>, _>(&[("EUR", "5 eur", Likely("eur")), ("USD", "5 eur", Rejected)]);
}

#[derive(Debug, Extract)]
#[extract(grounded)]
struct Deal {
    tags: Option<Vec<String>>,
    parties: Vec<Party>,
    #[extract(grounded(off))]
    summary: String,
    #[extract(grounded(flag))]
    place: Option<String>,
}

#[derive(Debug, Extract)]
struct Party {
    name: String,
    is_buyer: bool,
}

#[test]
fn grounding_reaches_through_options_lists_and_types() {
    let answer = |tag, name| json!({"tags": ["steel", tag], "parties": [{"name": name, "is_buyer": true}], "summary": "own words", "place": "Oslo"});
    let passages = || Input::passages([("a", "Steel pipes."), ("b", "Sold to Acme.")]);
    let paths = |run: &Run<Deal>| run.stats.issues.iter().map(|issue| issue.path().to_string()).collect::<Vec<_>>();
    assert_eq!(paths(&run(&answer("rods", "Apex"), passages(), Locale::new())), ["tags[1]", "parties[0].name"]);

    let good = run::<Deal>(&answer("pipes", "Acme"), passages(), Locale::new());
    let span = good.stats.spans.last().unwrap();
    assert_eq!(
        (&*span.path.to_string(), span.source.as_deref(), span.range.clone()),
        ("parties[0].name", Some("b"), 8..12)
    );
    assert_eq!((paths(&good), good.stats.flags().count(), good.result.is_ok()), (vec!["place".into()], 1, true));

    let skipped = saidex::parse::<Deal>(&answer("x", "y").to_string()).unwrap().skipped;
    assert_eq!(skipped.iter().map(|check| check.path.to_string()).collect::<Vec<_>>(), ["tags", "parties", "place"]);
}

#[tokio::test]
async fn with_no_text_nothing_passes_silently() {
    let model = Scripted::new([r#""a""#, r#""b""#]);
    let error = Plain::<String>::extract(&model, Media::from_bytes(*b"%PDF-").unwrap()).await.unwrap_err();
    assert!(error.to_string().contains("no text to ground it in"), "{error}");
    assert_eq!(model.requests().len(), 1);
}

#[test]
fn a_citation_must_name_a_passage_that_holds_its_quote() {
    let cite = |source: &str, quote: Option<&str>| {
        let input = Input::passages([("a", "Cats purr."), ("b", "Dogs bark.")]).question("Do fish sing?");
        run::<Citation>(&json!({"source": source, "quote": quote}), input, Locale::new())
            .result
            .map(drop)
            .map_err(|error| error.to_string())
    };
    assert_eq!((cite("a", None), cite("b", Some("dogs bark"))), (Ok(()), Ok(())));
    assert!(cite("c", None).unwrap_err().contains("not supplied"));
    assert!(cite("a", Some("Dogs bark")).unwrap_err().contains("not in the passage"));
    assert!(cite("a", Some("fish sing")).is_err());
    let twice = run::<Citation>(&Value::Null, Input::passages([("a", "x"), ("a", "y")]), Locale::new());
    assert_eq!(twice.result.unwrap_err().kind(), ErrorKind::Input);
}

#[test]
fn maybe_lets_the_model_say_that_a_value_is_not_there() {
    let read = |answer| {
        run::<Plain<Maybe<u8>>>(&json!({"value": answer}), "aged 30", Locale::new()).result.map(|plain| plain.0).ok()
    };
    assert_eq!(read(json!({"found": 30})), Some(Maybe::Found(30)));
    assert_eq!(read(json!({"not_found": "No age is given"})), Some(Maybe::NotFound("No age is given".into())));
    assert_eq!(read(json!({"found": 31})), None);
}

#[test]
fn a_part_of_a_million_is_no_million() {
    check::<Plain<u32>, _>(&[
        (1_000_000, "half a million", Rejected),
        (1_000_000, "three quarters of a million", Rejected),
        (1_000_000, "three fourths of a million", Rejected),
        (100, "In the third quarter, a hundred closed", Likely("hundred")),
        (1_000_000, "a fee of a million", Likely("million")),
    ]);
}

#[test]
fn the_dates_that_a_document_has() {
    let model = Scripted::new(["1"]);
    u8::extract(&model, "Order 10230412 of 20260301, born 12 May 1875").now_or_never().unwrap().unwrap();
    let dates = model.requests()[0].context.dates();
    assert_eq!(Vec::from_iter(dates.iter().map(Date::to_string)), ["1875-05-12", "2026-03-01"]);
}

#[test]
fn a_flag_or_label_is_looked_for_only_where_its_own_field_asks() {
    #[derive(Debug, Extract)]
    struct Terms {
        is_paid: bool,
        currency: Currency,
    }
    #[derive(Debug, Extract)]
    struct Money(Currency);
    #[derive(Debug, Extract)]
    enum Unit {
        #[serde(alias = "kg")]
        Kilogram,
    }
    fn passes<T: Extract>(answer: Value) -> bool {
        run::<Plain<T>>(&answer, "5 kg", Locale::new()).result.is_ok()
    }
    assert!(passes::<Terms>(json!({"is_paid": true, "currency": "USD"})));
    assert!(passes::<Unit>(json!({"value": "Kilogram"})) && passes::<Option<bool>>(json!({"value": null})));
    assert!(!passes::<Money>(json!({"value": "USD"})));
}

#[test]
fn every_number_word_has_its_value() {
    let english = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen \
        seventeen eighteen nineteen twenty";
    let german = "zero eins zwei drei vier fünf sechs sieben acht neun zehn elf zwölf dreizehn vierzehn fünfzehn sechzehn \
        siebzehn achtzehn neunzehn zwanzig";
    let french = "zéro un deux trois quatre cinq six sept huit neuf dix onze douze treize quatorze quinze seize dix-sept \
        dix-huit dix-neuf vingt";
    let counted = [english, german, french].into_iter().flat_map(|words| (0..).zip(words.split(' ')));
    let tens = (30..).step_by(10).zip("thirty forty fifty sixty seventy eighty ninety".split(' '));
    let cases = counted.chain(tens).chain([(3_000_000_000, "three billion")]);
    check::<Plain<u64>, u64>(&Vec::from_iter(cases.map(|(number, word)| (number, word, Likely(word)))));
    let apart = [(3, "one two"), (30, "twenty ten"), (16, "ten six"), (20, "ten ten"), (22, "fifteen seven")];
    check::<Plain<u64>, u64>(&apart.map(|(sum, words)| (sum, words, Rejected)));
}
