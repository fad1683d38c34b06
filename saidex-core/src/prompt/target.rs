//! The schemas of a type, drawn once.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, PoisonError, RwLock};

use serde_json::value::RawValue;

use crate::fingerprint::stable_hash;
use crate::provider;
use crate::schema::{Schema, xml_root};
use crate::shape::Shape;

const MAX_NAME_CHARS: usize = 64;

/// A type as models are asked for it.
#[derive(Debug)]
pub(crate) struct Target {
    /// A hash of the type's JSON Schema, which has the user's words and none of ours.
    pub hash: u64,
    pub title: String,
    pub is_string: bool,
    pub bare: Schema,
    /// The same, as an object.
    pub rooted: Schema,
    /// The key that holds a value which is not an object, since providers want one at the root.
    pub wrapper: Option<&'static str>,
    /// The schema in which a model can say that a value is absent.
    pub shown: Rendering,
    /// Version 0.1.0 had no such schema, and identified a stored reply by what it showed.
    pub released: Rendering,
    pub offers_absence: bool,
    pub has_tuple: bool,
    pub strict_obstacle: Option<&'static str>,
    pub keys: String,
    pub xml_root: String,
}

/// A schema in each form that a request may need.
#[derive(Debug)]
pub(crate) struct Rendering {
    pub schema: Arc<provider::Schema>,
    pub compact: String,
    pub xml_template: String,
}

impl Target {
    /// A shape is a constant, so its address stands for its content.
    pub fn of(shape: &'static Shape) -> Arc<Self> {
        static TARGETS: LazyLock<RwLock<HashMap<usize, Arc<Target>>>> = LazyLock::new(RwLock::default);
        let address = std::ptr::from_ref(shape).addr();
        if let Some(target) = TARGETS.read().unwrap_or_else(PoisonError::into_inner).get(&address) {
            return target.clone();
        }
        let target = Arc::new(Self::new(shape));
        TARGETS.write().unwrap_or_else(PoisonError::into_inner).entry(address).or_insert(target).clone()
    }

    fn new(shape: &'static Shape) -> Self {
        let bare = Schema::of(shape);
        let (title, xml_root) = (shape.title(), xml_root(shape));
        let keys = bare.to_key_list();
        let wrapper = (!bare.is_object()).then(|| if shape.item().is_some() { "items" } else { "value" });
        let rooted = match wrapper {
            Some(key) => bare.clone().wrapped(key),
            None => bare.clone(),
        };
        let render = |rooted: &Schema, bare: &Schema| Rendering::new(rooted, bare, &title, &xml_root);
        let shown = rooted.clone().allowing_absence();
        Self {
            hash: stable_hash([bare.to_json(&title).to_string()]),
            is_string: matches!(shape, Shape::Text(format) if format.name == "string"),
            wrapper,
            shown: render(&shown, &bare.clone().allowing_absence()),
            released: render(&rooted, &bare),
            has_tuple: bare.has_tuple(),
            offers_absence: shown.offers_absence(),
            strict_obstacle: rooted.strict_obstacle(),
            title,
            bare,
            rooted,
            keys,
            xml_root,
        }
    }

    /// What a further reading is shown.
    pub fn varied(&self, variation: usize) -> Rendering {
        let [rooted, bare] =
            [&self.rooted, &self.bare].map(|schema| schema.clone().allowing_absence().reordered(variation));
        Rendering::new(&rooted, &bare, &self.title, &self.xml_root)
    }
}

impl Rendering {
    fn new(rooted: &Schema, bare: &Schema, title: &str, xml_root: &str) -> Self {
        Self {
            schema: for_provider(rooted, title, ""),
            compact: rooted.to_compact(),
            xml_template: bare.to_xml_template(xml_root),
        }
    }
}

pub(crate) fn for_provider(schema: &Schema, name: &str, description: &str) -> Arc<provider::Schema> {
    Arc::new(provider::Schema {
        name: name
            .chars()
            .map(|c| if c.is_ascii_alphanumeric() || c == '-' { c } else { '_' })
            .take(MAX_NAME_CHARS)
            .collect(),
        description: description.into(),
        json: RawValue::from_string(schema.to_provider_json().to_string())
            .unwrap_or_else(|_| RawValue::NULL.to_owned()),
        marked: schema.to_marked_json().to_value(),
        strict: schema.strict_obstacle().is_none(),
    })
}
