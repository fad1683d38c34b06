#!/usr/bin/env python3
"""Writes src/spelling/cldr.rs from Unicode's CLDR. Needs npm, which fetches the data."""

import collections
import html.entities
import json
import pathlib
import re
import subprocess
import tarfile
import tempfile
import textwrap
import unicodedata

# The names of eras were last published apart in these older releases.
PACKAGES = {"core": "48.0.0", "numbers-full": "48.0.0", "dates-full": "48.0.0",
            "cal-japanese-full": "39.0.0", "cal-roc-full": "28.0.0"}
REPLY_LANGUAGES = {"en", "de", "de-AT", "fr", "es", "pt", "it"}
REGIONAL = ["de-AT", "en-GB", "en-IN", "es-MX", "pt-PT", "ar-SY", "ar-MA", "ar-DZ"]
# Spellings in wide use that CLDR does not list.
OTHER_MONTHS = [("mrz", 1 << 3, True)]
OTHER_MAGNITUDES = {"lac": [5], "lacs": [5], "mm": [6], "bil": [9, 12], "bln": [9, 12], "bill": [9, 12]}
OTHER_CURRENCIES = [("Euro", True), ("euro", True), ("euros", True), ("Fr", False), ("руб", True), ("грн", True)]
FIND = """
/// The row of a table that has this key.
pub(crate) fn find<R>(table: &'static [R], key: &str, key_of: impl Fn(&R) -> &'static str) -> Option<&'static R> {
    // The first byte settles most comparisons, which a call to `memcmp` would make slow.
    table.get(table.binary_search_by(|row| key_of(row).bytes().cmp(key.bytes())).ok()?)
}
"""
OUTPUT = pathlib.Path(__file__).parent.parent / "src/spelling/cldr.rs"


def fetch(folder):
    for name, version in PACKAGES.items():
        packed = subprocess.check_output(["npm", "pack", "-s", f"cldr-{name}@{version}"], cwd=folder, text=True)
        with tarfile.open(folder / packed.strip()) as archive:
            archive.extractall(folder / name)


def folded(word):
    """As `spelling::folded` does it."""
    return re.sub("[\u0300-\u036f\u0591-\u05c7\u064b-\u065f]", "", unicodedata.normalize("NFKD", word)).lower()


def is_word(text):
    """Chinese, Japanese and Korean have a reader of their own."""
    return all(unicodedata.category(c)[0] in "LM" and unicodedata.east_asian_width(c) != "W" for c in text)


class Cldr:
    def __init__(self, folder):
        self.folder = folder
        levels = self.read("core", "coverageLevels.json")["coverageLevels"]
        self.languages = [name for name, level in levels.items() if level == "modern"] + REGIONAL

    def read(self, package, path):
        return json.loads((self.folder / package / "package" / path).read_text())

    def main(self, package, locale, file):
        return self.read(package, f"main/{locale}/{file}.json")["main"][locale]

    def supplemental(self, name):
        return self.read("core", f"supplemental/{name}.json")["supplemental"][name]

    def months(self):
        names = collections.defaultdict(lambda: collections.defaultdict(set))
        for locale in self.languages:
            months = self.main("dates-full", locale, "ca-gregorian")["dates"]["calendars"]["gregorian"]["months"]
            for context in months.values():
                for number, name in [*context["wide"].items(), *context["abbreviated"].items()]:
                    name = folded(re.sub("^(de |d’)", "", name).rstrip("."))
                    name = name.replace(".", "") if locale == "th" else name
                    if (len(name) >= 3 or locale == "th") and is_word(name):
                        names[name][locale in REPLY_LANGUAGES].add(int(number))
        yield from OTHER_MONTHS
        for name, months in names.items():
            yield name, sum(1 << month for month in months[True] or months[False]), bool(months[True])

    def magnitudes(self):
        votes = collections.defaultdict(collections.Counter)
        for locale in self.languages:
            formats = self.main("numbers-full", locale, "numbers")["numbers"]["decimalFormats-numberSystem-latn"]
            for key, pattern in [*formats["long"]["decimalFormat"].items(), *formats["short"]["decimalFormat"].items()]:
                parts = re.fullmatch(r"(0+)\s?(.+)", re.sub("'\\.'|\u200f", "", pattern))
                if parts and len(parts[2]) >= 2 and is_word(parts[2]):
                    power = len(key.split("-")[0]) - len(parts[1])
                    votes[folded(parts[2])][power] += 1000 if locale[:2] == "en" else 10 if locale in REPLY_LANGUAGES else 1
        votes.update({word: collections.Counter(powers) for word, powers in OTHER_MAGNITUDES.items()})
        for word, powers in votes.items():
            ranked = [power for power, _ in powers.most_common(2)]
            yield word, ranked[0], ranked[-1]

    def currencies(self):
        votes = collections.defaultdict(collections.Counter)
        likely = self.supplemental("likelySubtags")
        for region, history in self.supplemental("currencyData")["region"].items():
            language = likely.get(f"und-{region}", "en").split("-")[0]
            locales = [f"{language}-{region}", language, "en"]
            locale = next(name for name in locales if (self.folder / "numbers-full/package/main" / name).exists())
            symbols = self.main("numbers-full", locale, "numbers")["numbers"]["symbols-numberSystem-latn"]
            for code, use in (pair for entry in history for pair in entry.items()):
                if "_to" in use or use.get("_tender") == "false":
                    continue
                marks = {code}
                for speaker in (locale, "en"):
                    names = self.main("numbers-full", speaker, "currencies")["numbers"]["currencies"].get(code, {})
                    marks |= {names.get(key, code).rstrip(".\u200f") for key in ("symbol", "symbol-alt-narrow")}
                for mark in marks:
                    if re.fullmatch(r"[^\s.\u200b]+", mark):
                        votes[unicodedata.normalize("NFKC", mark)][symbols["decimal"]] += 1
        yield from OTHER_CURRENCIES
        for mark, decimals in votes.items():
            yield mark, decimals.most_common(1)[0][0] == ","

    def eras(self):
        calendars = self.supplemental("calendarData")
        start = lambda calendar, era: int(calendars[calendar]["eras"][era]["_start"].rsplit("-", 2)[0]) - 1
        names = self.main("cal-japanese-full", "ja", "ca-japanese")["dates"]["calendars"]["japanese"]["eras"]
        for era, facts in calendars["japanese"]["eras"].items():
            if "_code" in facts:
                yield from ((names[width][era], start("japanese", era)) for width in ("eraNames", "eraNarrow"))
        for locale in ("zh", "zh-Hant"):
            names = self.main("cal-roc-full", locale, "ca-roc")["dates"]["calendars"]["roc"]["eras"]
            yield names["eraNames"]["1"], start("roc", "1")

    def zeros(self):
        for system in self.supplemental("numberingSystems").values():
            digits = system.get("_digits", "0")
            if [ord(digit) - ord(digits[0]) for digit in digits] == list(range(10)):
                yield ord(digits[0])


def literal(value):
    if isinstance(value, tuple):
        return "(" + ",\0".join(map(literal, value)) + ")"
    if isinstance(value, str):
        return '"' + "".join(c if c.isprintable() else f"\\u{{{ord(c):x}}}" for c in value) + '"'
    return json.dumps(value)


def table(doc, name, kind, rows):
    rows = " ".join(literal(row) + "," for row in sorted(set(rows)))
    rows = textwrap.fill(rows, 120, initial_indent="    ", subsequent_indent="    ", break_on_hyphens=False)
    return f"\n/// {doc}\n#[rustfmt::skip]\npub(crate) static {name}: &[{kind}] = &[\n{rows}\n];\n".replace("\0", " ")


with tempfile.TemporaryDirectory() as folder:
    fetch(pathlib.Path(folder))
    cldr = Cldr(pathlib.Path(folder))
    OUTPUT.write_text("".join([
        "//! Sorted tables, written by `cldr/generate.py`. Do not edit them.\n//!\n",
        f"//! All but the entities are from CLDR {PACKAGES['core']}, © Unicode, Inc., under the licence in `cldr/LICENSE`.\n",
        FIND,
        table("A folded name, a bit for each month that it names, and whether a reply may use it.",
              "MONTHS", "(&str, u16, bool)", cldr.months()),
        table("A folded word, its usual power of ten, and the one that it has in other languages.",
              "MAGNITUDES", "(&str, u8, u8)", cldr.magnitudes()),
        table("A code or symbol, and whether most of its countries write a decimal comma.",
              "CURRENCIES", "(&str, bool)", cldr.currencies()),
        table("The name of an era, and the year before its first.", "ERAS", "(&str, i16)", cldr.eras()),
        table("The code point of each script's zero.", "ZEROS", "u32", cldr.zeros()),
        table("The named characters of HTML 4, and their code points.",
              "ENTITIES", "(&str, u32)", [*html.entities.name2codepoint.items(), ("apos", 39)]),
    ]))
    (OUTPUT.parents[2] / "cldr/LICENSE").write_text((cldr.folder / "core/package/LICENSE").read_text())
