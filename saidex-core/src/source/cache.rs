use std::any::Any;
use std::sync::OnceLock;

/// Room for what a later module works out once about a source, such as its index.
#[derive(Default)]
pub(crate) struct Cache(OnceLock<Box<dyn Any + Send + Sync>>);

impl Cache {
    /// Each cache must always be asked for the same type.
    pub fn get<T: Any + Send + Sync>(&self, make: impl FnOnce() -> T) -> &T {
        self.0.get_or_init(|| Box::new(make())).downcast_ref().expect("a cache holds one type")
    }
}
