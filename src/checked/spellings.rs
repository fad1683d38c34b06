//! The ways in which documents write each checked type, given what the model wrote.

use super::{compact, e164, lower, upper};
use crate::Spelling::{self, Code, Currency, Exact, Words};

/// These count only beside an amount.
const CODES_THAT_ARE_WORDS: &[&str] =
    &["ALL", "BOB", "COP", "CUP", "GEL", "MAD", "MOP", "PEN", "RON", "SOS", "TOP", "TRY"];

/// What people write at home, where that is not the standard symbol or the English name.
const LOCAL_MARKS: &[(&str, &str)] = &[
    ("CHF", "Fr SFr Franken"),
    ("CNY", "元 人民币 RMB renminbi yuan"),
    ("GBP", "pound pounds"),
    ("INR", "Rs"),
    ("JPY", "円"),
    ("KRW", "원"),
    ("PKR", "Rs"),
    ("RUB", "руб рублей"),
    ("THB", "บาท"),
    ("TRY", "TL"),
    ("TWD", "元"),
    ("UAH", "грн"),
    ("VND", "đ đồng"),
];

pub(super) fn as_code(text: &str) -> Vec<Spelling> {
    vec![Code(compact(text))]
}

pub(super) fn as_address(text: &str) -> Vec<Spelling> {
    vec![Words(text.into())]
}

/// From abroad, from within the country, and in the mixed form `+49 (0)30`.
pub(super) fn as_dialled(text: &str) -> Vec<Spelling> {
    let Ok(number) = phonenumber::parse(None, e164(text)) else { return vec![Code(text.into())] };
    let (country, national) = (number.code().value(), number.national());
    let at_home = number.format().mode(phonenumber::Mode::National).to_string();
    let forms = [
        format!("{country}{national}"),
        format!("00{country}{national}"),
        format!("{country}0{national}"),
        national.to_string(),
        at_home.replace(|c: char| !c.is_ascii_digit(), ""),
    ];
    forms.into_iter().map(Code).collect()
}

/// A code counts only in capitals, since many are words too: "it", "no", "can".
pub(super) fn as_country(text: &str) -> Vec<Spelling> {
    let Ok(country) = celes::Country::from_alpha2(upper(text)) else { return vec![Words(text.into())] };
    let names = country.aliases.iter().chain([&country.long_name]);
    let name =
        |&name: &&str| if name.len() <= 3 { Exact(upper(name)) } else { Code(name.trim_start_matches("The ").into()) };
    names.chain([&country.alpha2, &country.alpha3]).map(name).collect()
}

pub(super) fn as_currency(text: &str) -> Vec<Spelling> {
    let code = upper(text);
    let Some(currency) = iso_currency::Currency::from_code(&code) else { return vec![Words(code)] };
    let (name, symbol, country) = (currency.name(), currency.symbol().symbol, &code[..2]);
    let unit = name.rsplit(' ').next().unwrap_or(name);
    let mut spellings = Vec::from([name.to_owned(), format!("{name}s"), format!("{country} {unit}s")].map(Words));
    spellings.extend((!CODES_THAT_ARE_WORDS.contains(&&*code)).then(|| Exact(code.clone())));
    // A sign such as `$` may follow its country: `US$`, `A$`.
    let signs = [&code[..1], country]
        .map(|letters| format!("{letters}{symbol}"))
        .into_iter()
        .filter(|_| !symbol.contains(char::is_alphabetic));
    let local = LOCAL_MARKS.iter().filter(|(known, _)| *known == code).flat_map(|(_, marks)| marks.split(' '));
    let marks =
        [&*code, &symbol, unit].into_iter().chain(local).map(String::from).chain([format!("{unit}s")]).chain(signs);
    spellings.extend(marks.map(|mark| Currency { code: code.clone(), mark }));
    spellings
}

pub(super) fn as_language(text: &str) -> Vec<Spelling> {
    let code = lower(text);
    let language = isolang::Language::from_639_1(&code);
    let names = language.into_iter().flat_map(|language| [Some(language.to_name()), language.to_autonym()]).flatten();
    names.map(|name| Words(name.into())).chain([Words(code)]).collect()
}
