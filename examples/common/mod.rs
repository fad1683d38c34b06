//! What the examples share: the model, and the text to read.

use std::process::ExitCode;
use std::sync::Arc;

use saidex::Provider;
use saidex::openai::OpenAi;

pub type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

/// The model that `OPENAI_BASE_URL`, `OPENAI_API_KEY` and `OPENAI_MODEL` name. With none of them
/// and the feature `local`, the embedded one, which `SAIDEX_MODEL` can replace.
pub async fn model() -> Outcome<Arc<dyn Provider>> {
    let name = match (std::env::var("OPENAI_MODEL"), std::env::var("OPENAI_BASE_URL")) {
        (Ok(name), _) => name,
        // A server with one model does not look at its name.
        (_, Ok(_)) => "default".into(),
        #[cfg(feature = "local")]
        _ if std::env::var_os("OPENAI_API_KEY").is_none() => {
            let model = std::env::var("SAIDEX_MODEL").unwrap_or_else(|_| "HuggingFaceTB/SmolLM2-1.7B-Instruct".into());
            return Ok(Arc::new(saidex::local::Local::load(model).await?));
        }
        _ => return Err("set OPENAI_BASE_URL, or OPENAI_API_KEY and OPENAI_MODEL, or set none and run with `--release --features local`".into()),
    };
    Ok(Arc::new(OpenAi::from_env(name)?))
}

/// The file named on the command line, or else the example's own text.
pub fn text(sample: &str) -> Outcome<String> {
    let Some(path) = std::env::args_os().nth(1) else { return Ok(sample.into()) };
    Ok(std::fs::read_to_string(&path).map_err(|error| format!("{}: {error}", path.display()))?)
}

#[tokio::main(flavor = "current_thread")]
pub async fn run(example: impl Future<Output = Outcome>) -> ExitCode {
    example.await.inspect_err(|error| eprintln!("error: {error}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
