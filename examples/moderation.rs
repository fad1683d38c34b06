//! A moderation verdict: a tagged union, taught by examples.

mod common;

use saidex::Extract;

/// Whether a forum post may be shown.
#[derive(Debug, Extract)]
#[serde(tag = "status", rename_all = "lowercase")]
enum Moderation {
    /// The post is harmless.
    Approved { summary: String },
    /// The post is spam, fraud or abuse.
    Flagged { reason: String, severity: Severity },
}

#[derive(Debug, Extract)]
#[serde(rename_all = "lowercase")]
enum Severity {
    Low,
    Medium,
    High,
}

fn main() -> std::process::ExitCode {
    common::run(async {
        let text = common::text(include_str!("texts/moderation.txt"))?;
        let extractor = Moderation::extractor(&common::model().await?)
            .example_json("Which glue is best for oak?", r#"{"status": "approved", "summary": "Asks about glue"}"#)
            .example_json(
                "Cheap watches, click here!",
                r#"{"status": "flagged", "reason": "Spam", "severity": "low"}"#,
            );
        println!("{:#?}", extractor.extract(text).await?);
        Ok(())
    })
}
