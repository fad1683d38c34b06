//! `serde_json::Value` and its map.

use serde_json::{Map, Value};

use crate::decode::{Decode, Decoded, Decoder, Keyed, Miss};
use crate::schema::XML_ITEM;
use crate::shape::Shape;
use crate::syntax::{Kind, Node};

leaf!(Value, Shape::Any, |node, decoder| decoder.any(node));

leaf!(Map<String, Value>, Shape::Map(String::wire_shape, Value::wire_shape), |node, decoder| {
    let mut map = Self::new();
    decoder.each_entry(node, |key, value| map.insert(key, value).is_none())?;
    Ok(map)
});

#[diagnostic::do_not_recommend]
impl Keyed for Value {}

#[diagnostic::do_not_recommend]
impl Keyed for Map<String, Value> {}

impl Decoder<'_> {
    fn any(&mut self, node: Node<'_>) -> Decoded<Value> {
        let is_xml_list = || node.entries().all(|entry| entry.key.text() == XML_ITEM);
        match node.kind() {
            Kind::Null => Ok(Value::Null),
            Kind::True => Ok(true.into()),
            Kind::False => Ok(false.into()),
            // serde_json's own parser, so that the number is exactly the one that it would give.
            Kind::Number => node.text().parse().map(Value::Number).map_err(|_| self.inexact(node)),
            Kind::List => Vec::decode_node(node, self).map(Value::Array),
            Kind::Element if is_xml_list() => Vec::decode_node(node, self).map(Value::Array),
            Kind::Object | Kind::Element => Map::decode_node(node, self).map(Value::Object),
            // With no type to say, `007` or `$5` could be text or a number.
            Kind::Word if !node.text().starts_with(char::is_alphabetic) => Err(Miss::Form),
            _ => self.text(node).map(Value::from),
        }
    }
}
