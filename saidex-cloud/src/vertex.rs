//! Google Vertex AI.
//!
//! The project is `GOOGLE_CLOUD_PROJECT` and the location `GOOGLE_CLOUD_LOCATION`, which is `global` if
//! it is not set. Tokens come from Google's Application Default Credentials, and are renewed as they expire.

use google_cloud_auth::credentials::{Builder, CacheableResource, Credentials};
use saidex_anthropic::Anthropic;
use saidex_core::provider::async_trait;
use saidex_core::{Error, ErrorKind};
use saidex_gemini::Gemini;
use saidex_http::reqwest::Request;
use saidex_http::{Authorize, env_var};
use tokio::sync::OnceCell;

const SCOPE: &str = "https://www.googleapis.com/auth/cloud-platform";

/// A client for Gemini. `GOOGLE_VERTEX_BASE_URL` sets another host, and `GOOGLE_GENAI_API_VERSION` another version.
///
/// # Errors
///
/// If no project is set, or a name could not be part of a path.
pub fn gemini(model: impl Into<String>) -> Result<Gemini, Error> {
    let (host, parent) = place(env_var("GOOGLE_CLOUD_PROJECT"), env_var("GOOGLE_CLOUD_LOCATION"))?;
    let version =
        env_var("GOOGLE_GENAI_API_VERSION").filter(|version| version != "beta").unwrap_or_else(|| "v1beta1".into());
    let client = Gemini::compatible(env_var("GOOGLE_VERTEX_BASE_URL").unwrap_or(host), model)?;
    Ok(client.on_vertex(format!("{version}/{parent}/publishers/google")).authorizer(Tokens::default()))
}

/// A client for Claude. `ANTHROPIC_VERTEX_PROJECT_ID`, `CLOUD_ML_REGION` and `ANTHROPIC_VERTEX_BASE_URL` come
/// first, if they are set.
///
/// # Errors
///
/// If no project is set, or a name could not be part of a path.
pub fn anthropic(model: impl Into<String>) -> Result<Anthropic, Error> {
    let project = env_var("ANTHROPIC_VERTEX_PROJECT_ID").or_else(|| env_var("GOOGLE_CLOUD_PROJECT"));
    let (host, parent) = place(project, env_var("CLOUD_ML_REGION").or_else(|| env_var("GOOGLE_CLOUD_LOCATION")))?;
    let base_url = env_var("ANTHROPIC_VERTEX_BASE_URL").unwrap_or_else(|| format!("{host}/v1"));
    let client = Anthropic::compatible(base_url, path_segment(model.into())?)?;
    Ok(client.on_vertex(format!("{parent}/publishers/anthropic")).authorizer(Tokens::default()))
}

/// The host for a location, and the path of the project there.
fn place(project: Option<String>, location: Option<String>) -> Result<(String, String), Error> {
    let project = path_segment(project.ok_or_else(|| Error::new(ErrorKind::Config, "set GOOGLE_CLOUD_PROJECT"))?)?;
    let location = location.unwrap_or_else(|| "global".into());
    let host = match &*location {
        "global" => "aiplatform".into(),
        "us" | "eu" => format!("aiplatform.{location}.rep"),
        region if region.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-') => {
            format!("{region}-aiplatform")
        }
        _ => return Err(Error::new(ErrorKind::Config, format!("{location:?} is not the name of a location"))),
    };
    Ok((format!("https://{host}.googleapis.com"), format!("projects/{project}/locations/{location}")))
}

fn path_segment(name: String) -> Result<String, Error> {
    if name.starts_with('.') || !name.chars().all(|c| c.is_ascii_alphanumeric() || "-._:@".contains(c)) {
        return Err(Error::new(ErrorKind::Config, format!("{name:?} is not the name of a project or a model")));
    }
    Ok(name)
}

/// The credentials are looked for at the first call, so a client with its own `token_source` never looks.
#[derive(Default)]
struct Tokens(OnceCell<Credentials>);

#[async_trait]
impl Authorize for Tokens {
    async fn authorize(&self, request: &mut Request) -> Result<(), Error> {
        let failed = |cause: &dyn std::fmt::Display| {
            Error::new(
                ErrorKind::Auth,
                format!("no token for Vertex AI, so run `gcloud auth application-default login`: {cause}"),
            )
        };
        let find = || async { Builder::default().with_scopes([SCOPE]).build().map_err(|cause| failed(&cause)) };
        let headers =
            self.0.get_or_try_init(find).await?.headers(Default::default()).await.map_err(|cause| failed(&cause))?;
        if let CacheableResource::New { data, .. } = headers {
            request.headers_mut().extend(data);
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::place;

    #[test]
    fn each_kind_of_location_has_its_host() {
        let host = |location: &str| place(Some("p".into()), Some(location.into())).map(|(host, _)| host).ok();
        assert_eq!(host("global").unwrap(), "https://aiplatform.googleapis.com");
        assert_eq!(host("eu").unwrap(), "https://aiplatform.eu.rep.googleapis.com");
        assert_eq!(host("us-east5").unwrap(), "https://us-east5-aiplatform.googleapis.com");
        assert_eq!(host("example.org/"), None);
    }
}
