//! The ways in which documents write each checked type, given what the model wrote.

use super::{compact, e164, lower, upper};
use crate::Spelling::{self, BesideNumber, Code, Exact, Words};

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
    let (name, symbol) = (currency.name(), currency.symbol().symbol);
    let unit = name.rsplit(' ').next().unwrap_or(name);
    let mut spellings = vec![Exact(code.clone()), Words(name.into()), Words(format!("{unit}s"))];
    // A sign such as `$` stands for a currency anywhere, and also after its country: `US$`.
    if !symbol.contains(char::is_alphabetic) {
        spellings.extend([0, 1, 2].map(|letters| Exact(format!("{}{symbol}", &code[..letters]))));
    }
    spellings.extend([code, symbol, unit.into()].map(BesideNumber));
    spellings
}

pub(super) fn as_language(text: &str) -> Vec<Spelling> {
    let code = lower(text);
    let language = isolang::Language::from_639_1(&code);
    let names = language.into_iter().flat_map(|language| [Some(language.to_name()), language.to_autonym()]).flatten();
    names.map(|name| Words(name.into())).chain([Words(code)]).collect()
}
