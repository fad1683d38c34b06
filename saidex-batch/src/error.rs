use std::path::PathBuf;

/// Why a job stopped before its last document. With a journal, running it again carries on.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum JobError {
    /// The job is set up wrongly. No call was made.
    #[error("{0}")]
    Config(&'static str),
    /// A failure that every document would meet, such as a bad key or a spent quota.
    #[error(transparent)]
    Provider(saidex_core::Error),
    /// The job has spent its tokens.
    #[error("the cap of {0} tokens is spent")]
    TokenCap(u64),
    /// The job has spent its money.
    #[error("the cap of {0} is spent")]
    CostCap(saidex_core::Cost),
    /// The job has a cap in money, and the cost of a call to this model is not known.
    #[error(
        "the cost of a call to {0} is not known, so the cap cannot hold: it needs token counts from the server, and a `price` or the feature `prices`"
    )]
    UnknownCost(String),
    /// The journal cannot be read or written, or is not this job's.
    #[error("{}: {cause}", path.display())]
    Journal {
        /// The file.
        path: PathBuf,
        /// What is wrong.
        cause: String,
    },
}
