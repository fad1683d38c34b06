//! What several tests share.

#[path = "../../common/batch_server.rs"]
pub mod batch_server;
#[path = "../../common/formats.rs"]
pub mod formats;
pub mod grounding;
pub mod log;
#[path = "../../common/mock.rs"]
pub mod mock;
pub mod orders;
pub mod replies;
pub mod tokens;
pub mod tools;
pub mod types;
pub mod verdict;

use formats::{Format, Said};
use mock::Reply;

pub fn completion(text: &str) -> Reply {
    Format::Chat.whole(Said::Text(text))
}
