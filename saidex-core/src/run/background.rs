//! Long work on a thread of its own, so that the caller's async runtime can go on with other tasks.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::thread;

use futures_channel::oneshot;

use crate::source::Context;

/// Indexing this much source, or reading this much reply, takes about a millisecond. Below that, a thread does not pay.
const LONG_SOURCE_BYTES: usize = 64 << 10;
const LONG_REPLY_BYTES: usize = 256 << 10;

/// Whether checking a reply of this size against these sources may take long.
pub(super) fn is_long(context: &Context, reply_bytes: usize) -> bool {
    reply_bytes >= LONG_REPLY_BYTES || context.source_bytes() >= LONG_SOURCE_BYTES
}

/// Starts the work at once. It gives None if the system has no thread to spare, and so the work was not done.
pub(super) fn spawn<R: Send + 'static, F: FnOnce() -> R + Send + 'static>(
    work: F,
) -> impl Future<Output = Option<R>> + use<R, F> {
    let ((sender, receiver), span) = (oneshot::channel(), tracing::Span::current());
    let _ = thread::Builder::new().name("saidex-check".into()).spawn(move || {
        let _ = sender.send(span.in_scope(|| catch_unwind(AssertUnwindSafe(work))));
    });
    // A user's hook that panics must do so in the caller's task, as it does on a short document.
    async { Some(receiver.await.ok()?.unwrap_or_else(|panic| resume_unwind(panic))) }
}
