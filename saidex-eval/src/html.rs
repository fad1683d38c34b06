use html_escape::encode_text;

use crate::Results;
use crate::tables::{self, Cell, Table};

const HEAD: &str = r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
body { font: 15px/1.45 system-ui, sans-serif; color: #1c2430; max-width: 68rem; margin: 2rem auto; padding: 0 1rem }
h2 { font-size: 1.1rem; margin: 2rem 0 .4rem }
p { color: #566070 }
svg { max-width: 100%; height: auto }
div { overflow-x: auto }
table { border-collapse: collapse; width: 100% }
th, td { text-align: left; vertical-align: top; padding: .3rem .6rem; border-bottom: 1px solid #e1e5ea }
td { max-width: 24rem; overflow-wrap: break-word }
.figure { text-align: right; font-variant-numeric: tabular-nums }
td.figure { white-space: nowrap }
</style>
"#;

impl Results {
    /// One page with the charts and the tables. It loads nothing and runs nothing.
    pub fn to_html(&self) -> String {
        let (standings, title) = (self.standings(), encode_text(&self.title));
        let field_issues = Some(tables::field_issues(&standings)).filter(|table| !table.rows.is_empty());
        let tables: String =
            tables::all(&standings, &self.records).chain(field_issues).map(|table| to_html(&table)).collect();
        format!(
            "{HEAD}<title>{title}</title>\n<h1>{title}</h1>\n{}{}\n<p>{}</p>\n{tables}</html>\n",
            self.to_chart(),
            self.to_confidence_chart().unwrap_or_default(),
            tables::METHOD
        )
    }
}

fn to_html(table: &Table) -> String {
    let element = |tag: &str, cell: &Cell, text: &str| {
        let class = if matches!(cell, Cell::Figure(_)) { " class=\"figure\"" } else { "" };
        format!("<{tag}{class}>{}</{tag}>", encode_text(text))
    };
    let head: String = table.rows[0].iter().zip(table.head).map(|(cell, name)| element("th", cell, name)).collect();
    let row = |cells: &Vec<Cell>| {
        let cells = cells.iter().map(|cell @ (Cell::Text(text) | Cell::Figure(text))| element("td", cell, text));
        format!("<tr>{}</tr>\n", cells.collect::<String>())
    };
    format!(
        "<h2>{}</h2>\n<div><table>\n<tr>{head}</tr>\n{}</table></div>\n",
        table.title,
        table.rows.iter().map(row).collect::<String>()
    )
}
