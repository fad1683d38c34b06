//! Running a test's other processes.

use std::process::Command;

/// Runs a program with these variables and no others, so that it can find no real credentials. Gives its output.
pub async fn run(mut command: Command, variables: Vec<(&'static str, String)>) -> String {
    let output =
        tokio::task::spawn_blocking(move || command.env_clear().envs(variables).output()).await.unwrap().unwrap();
    let [printed, errors] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes).into_owned());
    assert!(output.status.success(), "{printed}{errors}");
    printed
}
