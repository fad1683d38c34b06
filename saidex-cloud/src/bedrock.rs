//! Amazon Bedrock's Mantle endpoint.
//!
//! The key in `AWS_BEARER_TOKEN_BEDROCK` is used if it is set. Otherwise each request is signed with
//! the credentials that the AWS SDK finds. The region is `AWS_REGION`, or that of the AWS profile.

use std::time::{Duration, SystemTime};

use aws_config::Region;
use aws_config::default_provider::credentials::DefaultCredentialsChain;
use aws_config::environment::EnvironmentVariableRegionProvider;
use aws_config::meta::region::RegionProviderChain;
use aws_config::profile::ProfileFileRegionProvider;
use aws_credential_types::Credentials;
use aws_credential_types::provider::ProvideCredentials;
use aws_sigv4::http_request::{PayloadChecksumKind, SignableBody, SignableRequest, SigningSettings, sign};
use aws_sigv4::sign::v4::SigningParams;
use saidex_anthropic::Anthropic;
use saidex_core::provider::async_trait;
use saidex_core::{Error, ErrorKind};
use saidex_http::reqwest::header::HeaderName;
use saidex_http::reqwest::{Body, Request};
use saidex_http::{Authorize, env_var, secret_header};
use saidex_openai::{OpenAi, Server};
use tokio::sync::Mutex;

const SERVICE: &str = "bedrock-mantle";

/// Credentials are fetched again this long before they expire.
const MARGIN: Duration = Duration::from_secs(300);

/// A client for Claude, such as `anthropic.claude-haiku-4-5`. `ANTHROPIC_BEDROCK_MANTLE_BASE_URL` sets another address.
///
/// # Errors
///
/// If no region is set.
pub async fn anthropic(model: impl Into<String>) -> Result<Anthropic, Error> {
    let (base_url, authorizer) = access("ANTHROPIC_BEDROCK_MANTLE_BASE_URL", "anthropic").await?;
    Ok(Anthropic::compatible(base_url, model)?.on_bedrock().authorizer(authorizer))
}

/// A client for a model that speaks Chat Completions. `AWS_BEDROCK_BASE_URL` sets another address.
///
/// # Errors
///
/// If no region is set.
pub async fn openai(model: impl Into<String>) -> Result<OpenAi, Error> {
    let (base_url, authorizer) = access("AWS_BEDROCK_BASE_URL", "openai/v1").await?;
    Ok(OpenAi::compatible(base_url, model)?.server(Server::Bedrock).authorizer(authorizer))
}

async fn access(url_variable: &str, path: &str) -> Result<(String, Access), Error> {
    // The SDK's own chain would go on to wait for a metadata service that most machines lack.
    let regions = RegionProviderChain::first_try(EnvironmentVariableRegionProvider::new())
        .or_else(ProfileFileRegionProvider::new());
    let is_name = |region: &Region| region.as_ref().bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
    let region = regions
        .region()
        .await
        .filter(is_name)
        .ok_or_else(|| Error::new(ErrorKind::Config, "set AWS_REGION to a region, such as us-east-1"));
    let base_url = match env_var(url_variable) {
        Some(url) => url,
        None => format!("https://{SERVICE}.{}.api.aws/{path}", region.clone()?),
    };
    if let Some(key) = env_var("AWS_BEARER_TOKEN_BEDROCK") {
        return Ok((base_url, Access::Key(key)));
    }
    let region = region?;
    let chain = DefaultCredentialsChain::builder().region(region.clone()).build().await;
    Ok((base_url, Access::Signed(Box::new(Signer { region, chain, cached: Mutex::default() }))))
}

enum Access {
    Key(String),
    Signed(Box<Signer>),
}

struct Signer {
    region: Region,
    chain: DefaultCredentialsChain,
    cached: Mutex<Option<Credentials>>,
}

#[async_trait]
impl Authorize for Access {
    async fn authorize(&self, request: &mut Request) -> Result<(), Error> {
        match self {
            Self::Key(key) => {
                drop(request.headers_mut().insert("authorization", secret_header(&format!("Bearer {key}"))?))
            }
            Self::Signed(signer) => signer.sign(request).await?,
        }
        Ok(())
    }
}

impl Signer {
    async fn credentials(&self) -> Result<Credentials, Error> {
        let mut cached = self.cached.lock().await;
        let is_fresh =
            |credentials: &Credentials| credentials.expiry().is_none_or(|expiry| SystemTime::now() + MARGIN < expiry);
        match cached.clone().filter(is_fresh) {
            Some(credentials) => Ok(credentials),
            None => Ok(cached.insert(self.chain.provide_credentials().await.map_err(failed)?).clone()),
        }
    }

    async fn sign(&self, request: &mut Request) -> Result<(), Error> {
        let identity = self.credentials().await?.into();
        let mut settings = SigningSettings::default();
        settings.payload_checksum_kind = PayloadChecksumKind::XAmzSha256;
        let parameters = SigningParams::builder()
            .identity(&identity)
            .region(self.region.as_ref())
            .name(SERVICE)
            .time(SystemTime::now())
            .settings(settings)
            .build()
            .map_err(failed)?;
        let headers = request.headers().iter().filter_map(|(name, value)| Some((name.as_str(), value.to_str().ok()?)));
        let body = SignableBody::Bytes(request.body().and_then(Body::as_bytes).unwrap_or_default());
        let signable =
            SignableRequest::new(request.method().as_str(), request.url().as_str(), headers, body).map_err(failed)?;
        let (instructions, _) = sign(signable, &parameters.into()).map_err(failed)?.into_parts();
        for (name, value) in instructions.headers() {
            let mut value = secret_header(value)?;
            // The date is no secret, and a signature is good for one request only.
            value.set_sensitive(name == "x-amz-security-token");
            request.headers_mut().insert(HeaderName::try_from(name).map_err(failed)?, value);
        }
        Ok(())
    }
}

fn failed(cause: impl std::error::Error) -> Error {
    Error::new(
        ErrorKind::Auth,
        format!("cannot sign for Bedrock, so set AWS_BEARER_TOKEN_BEDROCK or AWS credentials: {cause}"),
    )
}
