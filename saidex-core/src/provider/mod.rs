//! What it takes to connect a model.
//!
//! A [`Provider`] says what it can do and translates one request. Attempts, reading and checks
//! are the extractor's.

mod batch;
mod identity;
mod pricing;
mod profile;
mod request;
mod response;

use std::sync::Arc;

pub use async_trait::async_trait;
pub use batch::{BatchApi, BatchLimits, BatchStatus, PendingBatch, SubmittedBatch};
use futures_util::StreamExt;
pub(crate) use identity::Identity;
pub use profile::Profile;
pub use request::{Output, Request, Sampling, Schema, Turn};
pub use response::{Chunk, Finish, Message, Response, Token, ToolCall};

pub use crate::outcome::Cause;
use crate::outcome::Error;
pub use crate::source::{Media, MediaData};
pub use crate::syntax::MAX_REPLY_BYTES;

/// A reply as it arrives. It ends with [`Chunk::End`] or an error.
pub type ChunkStream<'a> = futures_util::stream::BoxStream<'a, Result<Chunk, Error>>;

/// A model behind some interface. Implement it under [`#[async_trait]`](macro@async_trait).
#[async_trait]
pub trait Provider: Send + Sync + 'static {
    /// What this provider can do. The default can only be prompted.
    fn profile(&self) -> &Profile {
        Profile::plain()
    }

    /// Makes one call, with whatever retries the transport needs.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::Unsupported`](crate::ErrorKind::Unsupported) if the server refuses the
    /// request's [`Output`], so that `Strategy::Auto` can step down, with [`Cause::Schema`] if only this schema
    /// is at fault. Any other leads to the
    /// next fallback, or ends the run.
    async fn complete(&self, request: &Request) -> Result<Response, Error>;

    /// Makes one call and gives the reply as it arrives. Dropping the stream cancels the call.
    /// The default gives it all at once.
    ///
    /// # Errors
    ///
    /// As for [`complete`](Self::complete).
    async fn stream<'a>(&'a self, request: &'a Request) -> Result<ChunkStream<'a>, Error> {
        let response = self.complete(request).await?;
        let chunks = [Chunk::Delta(response.shown(request).to_owned()), Chunk::End(Box::new(response))];
        Ok(futures_util::stream::iter(chunks).map(Ok).boxed())
    }

    /// How many tokens the model's context holds. None if the service does not tell, which is the default.
    ///
    /// # Errors
    ///
    /// If the service cannot be asked.
    async fn context_tokens(&self) -> Result<Option<u64>, Error> {
        Ok(None)
    }
}

#[async_trait]
impl<P: Provider + ?Sized> Provider for Arc<P> {
    fn profile(&self) -> &Profile {
        P::profile(self)
    }

    async fn complete(&self, request: &Request) -> Result<Response, Error> {
        P::complete(self, request).await
    }

    async fn stream<'a>(&'a self, request: &'a Request) -> Result<ChunkStream<'a>, Error> {
        P::stream(self, request).await
    }

    async fn context_tokens(&self) -> Result<Option<u64>, Error> {
        P::context_tokens(self).await
    }
}
