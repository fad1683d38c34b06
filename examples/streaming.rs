//! A record that fills in the terminal as the reply arrives.

mod common;

use std::io::{IsTerminal, Write, stdout};

use saidex::{Event, Extract, Partial};

#[derive(Debug, Extract)]
struct Job {
    company: String,
    job_title: String,
    skills: Vec<String>,
    years_of_experience: Option<u8>,
}

fn form(job: &Partial<Job>) -> [String; 4] {
    [
        format!("Company  {}", job.company.as_deref().unwrap_or_default()),
        format!("Title    {}", job.job_title.as_deref().unwrap_or_default()),
        format!("Skills   {}", job.skills.as_deref().unwrap_or_default().join(", ")),
        format!("Years    {}", job.years_of_experience.map(|years| years.to_string()).unwrap_or_default()),
    ]
}

fn main() -> std::process::ExitCode {
    common::run(async {
        let text = common::text(include_str!("texts/job_posting.txt"))?;
        let mut stream = Job::extractor(&common::model().await?).stream(text);
        let mut shown = None;
        while let Some(event) = stream.next().await {
            match event {
                Event::Partial(job) if shown.as_ref() != Some(&form(job)) => {
                    let mut out = stdout().lock();
                    let is_terminal = out.is_terminal();
                    if is_terminal && shown.is_some() {
                        write!(out, "\x1b[4A\x1b[J")?;
                    }
                    for line in shown.insert(form(job)) {
                        // The model's text must not move the cursor, by a control character or by wrapping.
                        writeln!(out, "{}", line.chars().filter(|c| !c.is_control()).take(78).collect::<String>())?;
                    }
                }
                Event::Reask(issues) => {
                    issues.iter().for_each(|issue| println!("asking again: {issue}"));
                    shown = None;
                }
                Event::Done(run) => println!("\n{:#?}\n{}", run.result?, run.stats),
                _ => {}
            }
        }
        Ok(())
    })
}
