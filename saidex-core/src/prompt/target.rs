//! The schemas of a type, drawn once.

use std::any::TypeId;
use std::collections::HashMap;
use std::sync::{Arc, LazyLock, PoisonError, RwLock};

use serde_json::value::{RawValue, to_raw_value};

use crate::decode::Decode;
use crate::provider;
use crate::schema::{Schema, xml_root};
use crate::shape::Shape;

const MAX_NAME_CHARS: usize = 64;

/// A type as models are asked for it.
#[derive(Debug)]
pub(crate) struct Target {
    pub id: TypeId,
    pub title: String,
    pub is_string: bool,
    pub bare: Schema,
    /// The same, as an object.
    pub rooted: Schema,
    /// The key that holds a value which is not an object, since providers want one at the root.
    pub wrapper: Option<&'static str>,
    pub schema: Arc<provider::Schema>,
    pub strict_obstacle: Option<&'static str>,
    pub compact: String,
    pub keys: String,
    pub xml_root: String,
    pub xml_template: String,
}

impl Target {
    /// A `static` in a generic function would be shared by `Page<A>` and `Page<B>`.
    pub fn of<T: Decode>() -> Arc<Self> {
        static TARGETS: LazyLock<RwLock<HashMap<TypeId, Arc<Target>>>> = LazyLock::new(RwLock::default);
        let id = TypeId::of::<T>();
        if let Some(target) = TARGETS.read().unwrap_or_else(PoisonError::into_inner).get(&id) {
            return target.clone();
        }
        let target = Arc::new(Self::new(id, T::SHAPE));
        TARGETS.write().unwrap_or_else(PoisonError::into_inner).entry(id).or_insert(target).clone()
    }

    fn new(id: TypeId, shape: &'static Shape) -> Self {
        let bare = Schema::of(shape);
        let (title, xml_root) = (shape.title(), xml_root(shape));
        let (keys, xml_template) = (bare.to_key_list(), bare.to_xml_template(&xml_root));
        let wrapper = (!bare.is_object()).then(|| if shape.item().is_some() { "items" } else { "value" });
        let rooted = match wrapper {
            Some(key) => bare.clone().wrapped(key),
            None => bare.clone(),
        };
        Self {
            id,
            is_string: id == TypeId::of::<String>(),
            wrapper,
            schema: Arc::new(for_provider(&rooted, &title, "")),
            strict_obstacle: rooted.strict_obstacle(),
            compact: rooted.to_compact(),
            title,
            bare,
            rooted,
            keys,
            xml_root,
            xml_template,
        }
    }
}

pub(crate) fn for_provider(schema: &Schema, name: &str, description: &str) -> provider::Schema {
    provider::Schema {
        name: name
            .chars()
            .map(|c| if c.is_ascii_alphanumeric() || c == '-' { c } else { '_' })
            .take(MAX_NAME_CHARS)
            .collect(),
        description: description.into(),
        json: to_raw_value(&schema.to_provider_json()).unwrap_or_else(|_| RawValue::NULL.to_owned()),
        marked: schema.to_marked_json(),
        strict: schema.strict_obstacle().is_none(),
    }
}
