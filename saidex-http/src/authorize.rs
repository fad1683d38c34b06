//! Credentials that expire, or that sign each request.

use std::fmt::Display;

use reqwest::header::{AUTHORIZATION, HeaderValue};
use saidex_core::provider::async_trait;
use saidex_core::{Error, ErrorKind};

/// Puts credentials on a request. It is asked before every send, retries included.
#[async_trait]
pub trait Authorize: Send + Sync + 'static {
    /// Sets the request's headers. Those that are marked sensitive are kept out of errors.
    ///
    /// # Errors
    ///
    /// If there are no credentials to be had.
    async fn authorize(&self, request: &mut reqwest::Request) -> Result<(), Error>;
}

/// A bearer token from the user's own function.
#[derive(Debug)]
pub struct TokenSource<F>(pub F);

#[async_trait]
impl<F, Token, E> Authorize for TokenSource<F>
where
    F: Fn() -> Token + Send + Sync + 'static,
    Token: Future<Output = Result<String, E>> + Send,
    E: Display,
{
    async fn authorize(&self, request: &mut reqwest::Request) -> Result<(), Error> {
        let token = (self.0)().await.map_err(|cause| Error::new(ErrorKind::Auth, format!("no token: {cause}")))?;
        request.headers_mut().insert(AUTHORIZATION, secret_header(&format!("Bearer {}", token.trim()))?);
        Ok(())
    }
}

/// A header's value that is marked sensitive.
///
/// # Errors
///
/// If HTTP does not allow it.
pub fn secret_header(value: &str) -> Result<HeaderValue, Error> {
    let invalid = |_| Error::new(ErrorKind::Config, "a key or header holds a character that HTTP does not allow");
    let mut value = HeaderValue::try_from(value.trim()).map_err(invalid)?;
    value.set_sensitive(true);
    Ok(value)
}
