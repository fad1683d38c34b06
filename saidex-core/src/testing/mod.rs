//! Testing your own code without a model.

mod recording;
mod scripted;

pub use recording::{Recorder, Replay};
pub use scripted::Scripted;
