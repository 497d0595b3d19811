//! Lets serde read a [`Node`].

use std::borrow::Cow;
use std::fmt::Display;

use serde::de::value::{Error, MapDeserializer, SeqDeserializer};
use serde::de::{self, Deserialize, Deserializer, IntoDeserializer, Visitor};

use super::{Node, Value};
use crate::base::text;

/// Why a value does not fit the type that it was to fill.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct DeserializeError {
    message: String,
    /// The [index](Node::index) and the offset of the innermost value that was being read.
    pub at: Option<(usize, usize)>,
}

impl de::Error for DeserializeError {
    fn custom<T: Display>(message: T) -> Self {
        Self { message: message.to_string(), at: None }
    }
}

/// Fills a `T` from `node`.
pub fn deserialize<'de, T: Deserialize<'de>>(node: Node<'de>) -> Result<T, DeserializeError> {
    T::deserialize(NodeDeserializer(node))
}

/// Does the work of [`Node`]'s own `Deserializer`, whose error type is public API and can hold only a
/// message.
#[derive(Clone, Copy)]
struct NodeDeserializer<'de>(Node<'de>);

impl NodeDeserializer<'_> {
    /// Records that `error` arose at this value, unless it arose at one further in.
    fn locate(self, error: DeserializeError) -> DeserializeError {
        DeserializeError { at: error.at.or(Some((self.0.index(), self.0.offset()))), ..error }
    }
}

/// Forwards to `deserialize_any`, but gives an enum as its number.
macro_rules! enum_as_number {
    ($($method:ident)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Self::Error> {
            match self.0.value() {
                Value::Enum(number, _) => visitor.visit_u32(number).map_err(|error| self.locate(error)),
                _ => self.deserialize_any(visitor),
            }
        }
    )*};
}

impl<'de> Deserializer<'de> for NodeDeserializer<'de> {
    type Error = DeserializeError;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Self::Error> {
        let result = match self.0.value() {
            Value::List => {
                let elements = SeqDeserializer::new(self.0.children().map(Self));
                return elements.deserialize_any(visitor).map_err(|error| self.locate(error));
            }
            Value::Struct => {
                let fields = self.0.children().map(|field| (field.name(), Self(field)));
                return MapDeserializer::new(fields)
                    .deserialize_any(visitor)
                    .map_err(|error| self.locate(error));
            }
            Value::Null => visitor.visit_unit(),
            Value::Bool(flag) => visitor.visit_bool(flag),
            Value::Int(number) | Value::I64(number) => visitor.visit_i64(number),
            Value::U64(number) => visitor.visit_u64(number),
            Value::F32(number) => visitor.visit_f32(number),
            Value::F64(number) => visitor.visit_f64(number),
            Value::Id(number) | Value::Enum(number, None) => visitor.visit_u32(number),
            Value::Enum(_, Some(name)) => visitor.visit_borrowed_str(name),
            Value::Vector(parts) => SeqDeserializer::new(parts.iter().copied()).deserialize_any(visitor),
            Value::Bytes(bytes) => SeqDeserializer::new(bytes.iter().copied()).deserialize_any(visitor),
            Value::Text(bytes) => match text::decode(bytes) {
                Cow::Borrowed(text) => visitor.visit_borrowed_str(text),
                Cow::Owned(text) => visitor.visit_string(text),
            },
        };
        result.map_err(|error: DeserializeError| {
            let (field, offset) = (self.0.name(), self.0.offset());
            self.locate(de::Error::custom(format_args!("field {field}, offset {offset:#x}: {error}")))
        })
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Self::Error> {
        if self.0.value() == Value::Null { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: &str,
        visitor: V,
    ) -> Result<V::Value, Self::Error> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &str,
        _: &[&str],
        visitor: V,
    ) -> Result<V::Value, Self::Error> {
        let result = match self.0.value() {
            Value::Enum(_, Some(name)) => visitor.visit_enum(name.into_deserializer()),
            Value::Text(bytes) => visitor.visit_enum(text::decode(bytes).into_deserializer()),
            // The number is passed as text, because serde would take a number for the position of a variant.
            Value::Enum(number, None) => visitor.visit_enum(number.to_string().into_deserializer()),
            _ => self.deserialize_any(visitor),
        };
        result.map_err(|error| self.locate(error))
    }

    fn deserialize_bytes<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Self::Error> {
        match self.0.value() {
            Value::Bytes(bytes) | Value::Text(bytes) => {
                visitor.visit_borrowed_bytes(bytes).map_err(|error| self.locate(error))
            }
            _ => self.deserialize_any(visitor),
        }
    }

    fn deserialize_byte_buf<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Self::Error> {
        self.deserialize_bytes(visitor)
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Self::Error> {
        visitor.visit_unit()
    }

    enum_as_number! {
        deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64
        deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64
    }

    serde::forward_to_deserialize_any! {
        bool i128 u128 f32 f64 char str string unit unit_struct seq tuple tuple_struct map struct identifier
    }
}

impl<'de> IntoDeserializer<'de, DeserializeError> for NodeDeserializer<'de> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

/// Forwards methods of `Node` to `NodeDeserializer`, and keeps only the message of an error.
macro_rules! forward_to_node_deserializer {
    ($($method:ident($($argument:ident: $type:ty),*))*) => {$(
        fn $method<V: Visitor<'de>>(self, $($argument: $type,)* visitor: V) -> Result<V::Value, Error> {
            NodeDeserializer(self).$method($($argument,)* visitor).map_err(de::Error::custom)
        }
    )*};
}

impl<'de> Deserializer<'de> for Node<'de> {
    type Error = Error;

    forward_to_node_deserializer! {
        deserialize_any() deserialize_option() deserialize_ignored_any()
        deserialize_bytes() deserialize_byte_buf()
        deserialize_i8() deserialize_i16() deserialize_i32() deserialize_i64()
        deserialize_u8() deserialize_u16() deserialize_u32() deserialize_u64()
        deserialize_newtype_struct(name: &'static str)
        deserialize_enum(name: &'static str, variants: &'static [&'static str])
    }

    serde::forward_to_deserialize_any! {
        bool i128 u128 f32 f64 char str string unit unit_struct seq tuple tuple_struct map struct identifier
    }
}

impl<'de> IntoDeserializer<'de, Error> for Node<'de> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}
