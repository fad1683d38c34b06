//! Which reading of a text is likely, which is flagged, and which is none.

use futures_util::FutureExt;
use saidex::testing::Scripted;
use saidex::{Date, Extract, Input, Locale};
use serde_json::{Value, json};

use crate::support::grounding::Found::{Flagged, Likely, Rejected};
use crate::support::grounding::{Exact, Fuzzy, Plain, check, run};

#[test]
fn marks_and_spaces() {
    check::<Plain<f64>, _>(&[
        (1250.0, "Total 1 250,00", Likely("1 250,00")),
        (250.0, "Total 1 250,00", Flagged("250,00")),
        (250.0, "1 250 000", Rejected),
        (24990.0, "Celkem 24 990,- Kč", Likely("24 990")),
        (895.0, "Att betala 1 895:-", Flagged("895")),
        (2500.0, "Bureau 2 1 250,00 2 500,00", Likely("2 500,00")),
        (2150.0, "Lampe 2 150,00 300,00", Flagged("2 150,00")),
        (1.799, "Diesel 1,799 €/l, Summe 54,20 €", Likely("1,799")),
        (1799.0, "Diesel 1,799 €/l, Summe 54,20 €", Flagged("1,799")),
        (2.375, "a ratio of 2.375", Likely("2.375")),
        (2375.0, "a ratio of 2.375", Flagged("2.375")),
        (1250.0, "name,total\nPen,\"1,250.00\"\n", Likely("1,250.00")),
        (250.0, "name,total\nPen,\"1,250.00\"\n", Rejected),
        (300.0, "a,b\n1,250\n2,300\n", Likely("300")),
        (300.0, "Total 1,250\nTax 2,300\n", Rejected),
        (2026.0, "am 17.05.2026", Likely("2026")),
        (457.0, "INV-2026-0457", Flagged("0457")),
        (12.5, "Prix : 12€50", Likely("12€50")),
        (12.0, "Prix : 12€50", Flagged("12")),
        (1234.5, "TOTAL 1, 234.50", Flagged("1, 234.50")),
        (600.0, r#"<style>p{top:600}</style><!-- 600 --><td width="600">35</td>"#, Rejected),
        (600.0, r#"<input size=3 value="600">"#, Likely("600")),
        (19.0, "COVID-19", Flagged("19")),
    ]);
}

#[test]
fn signs() {
    check::<Plain<f64>, _>(&[
        (1200.0, "Net loss (1,200)\n", Flagged("1,200")),
        (500.0, "five hundred dollars ($500.00).", Likely("500.00")),
        (7.5, "VAT (7.5%) 1.20", Likely("7.5")),
        (-5.0, "Discount 5.00", Rejected),
        (45.0, "Balance 45.00 € -", Likely("45.00")),
        (-36.0, "thirty-six (36) months", Flagged("36")),
        (-415.0, "Call (415) 555-2671", Flagged("415")),
        (2100.0, "合計¥2,100-", Likely("2,100")),
        (-89.0, "Lastschrift 89,00 S", Likely("89,00")),
        (0.0, "Rounding -0.00", Likely("0.00")),
    ]);
}

#[test]
fn scales_and_fractions() {
    check::<Plain<f64>, _>(&[
        (2.5e6, "2,5 Mio. Euro", Likely("2,5")),
        (2e9, "2 mil millones", Likely("2")),
        (5e6, "5 ล้านบาท", Likely("5")),
        (250e3, "TEUR 250", Likely("250")),
        (120e3, "120 k€", Likely("120")),
        (1.2e8, "1億2,000万円", Likely("1億2,000万")),
        (35e6, "三千五百万元", Likely("三千五百万")),
        (520e3, "Rupees Five Lakh Twenty Thousand", Likely("Five Lakh Twenty Thousand")),
        (383e3, "£'000\nSales 383", Likely("383")),
        (383e6, "単位：百万円\n売上 383", Likely("383")),
        (383e6, "Sales 383\n(€m)", Flagged("383")),
        (383e6, "Sales 383, of 5 million", Rejected),
        (20.0, "a $20 bill", Likely("20")),
        (2.99, "Milch 2,99 € B", Likely("2,99")),
        (5e3, "5 min", Rejected),
        (1.5, "1 1/2 cups", Likely("1 1/2")),
        (2.0, "take 1/2 tablet", Flagged("2")),
        (3.2e9, "£3.2bn", Likely("3.2")),
        (3.2e12, "£3.2bn", Flagged("3.2")),
        (3.2e9, "$3.2 bln", Likely("3.2")),
        (3.2e3, "$3.2 mil", Flagged("3.2")),
        (5e3, "R$ 5 mil", Likely("5")),
        (3.2, "$3.2 mill", Flagged("3.2")),
        (3.2e5, "₹3.2L", Likely("3.2")),
        (2.99e9, "EGGS 2.99B", Flagged("2.99")),
        (5e6, "5 × 10⁶ cells", Likely("5")),
        (5.0, "5 x 10^6 cells", Flagged("5")),
        (1.5e6, "one and a half million dollars", Likely("one and a half million")),
        (5e5, "half a million", Likely("half a million")),
        (2.0, "two and a half years, two thirds, two dozen", Rejected),
        (1.0, "No one came", Rejected),
        (0.75, "¾ inch", Likely("¾")),
    ]);
}

#[test]
fn dates() {
    check::<Plain<Date>, _>(&[
        ("2025-12-30", "30 December to 2 January 2026", Likely("30 December")),
        ("2026-03-30", "March 30 - April 2, 2026", Likely("March 30")),
        ("2026-03-01", "vom 1.-3.3.2026", Likely("1")),
        ("2026-03-01", "3/1-3/15/2026", Likely("3/1")),
        ("2026-03-21", "the twenty-first of March 2026", Likely("twenty-first of March 2026")),
        ("2026-03-01", "1 มีนาคม 2569", Likely("1 มีนาคม 2569")),
        ("2026-03-01", "民國115年3月1日", Likely("民國115年3月1")),
        ("2026-03-01", "2026. március 1.", Likely("2026. március 1")),
        ("2025-11-09", "ngày 09 tháng 11 năm 2025", Likely("09 tháng 11 năm 2025")),
        ("2019-05-01", "令和元年5月1日", Likely("令和元年5月1")),
        ("2025-12-03", "二〇二五年十二月三日", Likely("二〇二五年十二月三")),
        ("2025-01-15", "15 ม.ค. พ.ศ. 2568", Likely("15 ม.ค. พ.ศ. 2568")),
        ("2026-03-02", "Room 2, 3 March 2026", Flagged("2, 3 March")),
        ("2026-03-30", "at 10:30 - 31 March 2026", Rejected),
    ]);
}

#[test]
fn a_match_cuts_nothing_and_keeps_its_marks() {
    check::<Plain<String>, _>(&[
        ("London", "a London-based firm", Likely("London")),
        ("Smith", "Ann Smith-Jones", Rejected),
        ("2041", "INV-2041-07", Rejected),
        ("kg", "5kg", Likely("kg")),
        ("12", "12B High St", Rejected),
        ("acme.com", "john@acme.com", Rejected),
        ("john@acme.com", "Ann,john@acme.com,Leeds", Likely("john@acme.com")),
        ("5552671999", "555-267-1999", Likely("555-267-1999")),
        ("123456789", "1234567.89", Rejected),
        ("notable", "no table", Rejected),
        ("$500", "R$500", Rejected),
        ("> 5 mg", "> 5 mg", Likely("> 5 mg")),
        (r#"<a href="x">Ann</a>"#, r#"<a href="x">Ann</a>"#, Likely(r#"<a href="x">Ann</a>"#)),
        (r#"<a href="y">Ann</a>"#, r#"<a href="x">Ann</a>"#, Rejected),
        ("> 5 mg", "dose < 5 mg", Rejected),
    ]);
    check::<Exact<String>, _>(&[
        ("(Ann)", "to (Ann).", Likely("(Ann)")),
        ("<b>Ann</b>", "<b>Ann</b>", Likely("<b>Ann</b>")),
    ]);
}

#[test]
fn a_text_may_wrap_inside_its_column() {
    let page = "Bill to: Acme Tools     Ship to: North Depot\n         12 High St              4 Dock Road\n";
    let is_found = |address: &str| run::<Plain<String>>(&json!({"value": address}), page, Locale::new()).result.is_ok();
    assert!(is_found("Acme Tools, 12 High St") && is_found("North Depot, 4 Dock Road"));
    assert!(!is_found("Acme Tools, 4 Dock Road") && !is_found("Acme 12 High St"));
}

#[test]
fn a_slip_never_changes_the_meaning() {
    let lease = |word| format!("The party of the second part shall be held {word} under the terms above");
    for (ours, theirs) in [
        ("employer", "employee"),
        ("typical", "atypical"),
        ("legal", "illegal"),
        ("enable", "unable"),
        ("million", "billion"),
        ("either", "neither"),
        ("micro", "macro"),
        ("5 mmol", "5 umol"),
        ("liable", "not liable"),
    ] {
        check::<Fuzzy, _>(&[(&*lease(ours), &lease(theirs), Rejected), (&*lease(theirs), &lease(ours), Rejected)]);
    }
    check::<Fuzzy, _>(&[
        ("Walgreens", "at Valgreens", Likely("Valgreens")),
        ("Liability Company", "Liabi1ity C0mpany", Likely("Liabi1ity C0mpany")),
        ("received goods", "recieved goods", Likely("recieved goods")),
    ]);
}

#[test]
fn many_values_are_found_as_a_few_are() {
    let name = |row: usize| format!("Widget model number {row}");
    let text = Vec::from_iter((0..500).map(|row| name(row).replace("model", "mo-\ndel"))).join("\n");
    let names = Vec::from_iter((0..501).map(name));
    let run = run::<Plain<Vec<String>>>(&json!(names), text, Locale::new());
    assert_eq!(Vec::from_iter(run.stats.issues.iter().map(|issue| issue.path().to_string())), ["[500]"]);
}

#[test]
fn a_search_that_is_given_up_does_not_say_that_the_value_is_missing() {
    let run = run::<Fuzzy>(&json!({"value": "same ".repeat(2000) + "end"}), "same ".repeat(12_000), Locale::new());
    assert_eq!(run.stats.issues[0].code(), "search_limit");
}

#[test]
fn wrong_values_cannot_use_up_the_search_for_a_right_one() {
    let text = "same ".repeat(10_000) + "and the supplier was paid";
    let wrong = (0..5).map(|number| "same ".repeat(200 + number) + "end");
    let answer = Value::from_iter(wrong.chain(["the suplier was paid".into(), "was paid".into()]));
    let stats = run::<Vec<Fuzzy>>(&answer, text, Locale::new()).stats;
    assert_eq!(Vec::from_iter(stats.issues.iter().map(|issue| issue.code())), ["search_limit"; 5]);
    assert_eq!(stats.spans.len(), 2);
}

#[test]
fn an_input_can_have_its_own_locale() {
    let read = |input: Input| {
        let model = Scripted::new([r#""03/04/2026""#]);
        let extractor = Plain::<Date>::extractor(&model).locale(Locale::new().month_first());
        extractor.extract(input).now_or_never().unwrap().unwrap().0.to_string()
    };
    let (input, british) = (Input::from("Due 03/04/2026"), Locale::new().day_first());
    assert_eq!([read(input.clone()), read(input.clone().locale(british))], ["2026-03-04", "2026-04-03"]);
    assert_eq!(read(input.clone().locale(Locale::new().decimal_comma())), "2026-03-04");
    assert!(!input.clone().locale(british).fingerprint().matches(&input.fingerprint().to_string()));
}

#[cfg(feature = "checked")]
#[test]
fn a_checked_type_is_found_by_its_value() {
    use saidex::checked::{CountryCode, CurrencyCode, LanguageCode, Phone, VatId};

    check::<Plain<VatId>, _>(&[("BE0123456789", "BTW BE 0123.456.789", Likely("BE 0123.456.789"))]);
    check::<Plain<Option<Phone>>, _>(&[
        ("+442079460958", "Tel 020 7946 0958", Likely("020 7946 0958")),
        ("+12079460958", "Tel +44 20 7946 0958", Rejected),
    ]);
    check::<Plain<CurrencyCode>, _>(&[
        ("USD", "5 million dollars", Likely("dollars")),
        ("USD", "US$5", Likely("US$")),
        ("USD", "R$ 5", Rejected),
        ("USD", "300 Canadian dollars, CAD $300, $300 CAD", Rejected),
        ("USD", "300 US dollars", Likely("US dollars")),
        ("JPY", "3,300円", Likely("円")),
        ("ALL", "ALL ITEMS ARE FINAL", Rejected),
        ("EUR", "5 eur", Likely("eur")),
    ]);
    check::<Plain<CountryCode>, _>(&[
        ("GB", "Leeds, United Kingdom", Likely("United Kingdom")),
        ("DE", "Made in Germany", Likely("Germany")),
        ("IT", "it is", Rejected),
    ]);
    check::<Plain<LanguageCode>, _>(&[("de", "written in German", Likely("German"))]);
}
