//! Lets serde read a [`Node`].

use std::borrow::Cow;

use serde::de::value::{Error, MapDeserializer, SeqDeserializer};
use serde::de::{Deserializer, IntoDeserializer, Visitor};

use super::{Node, Value};
use crate::base::text;

/// Forwards to `deserialize_any`, but gives an enum as its number.
macro_rules! enum_as_number {
    ($($method:ident)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
            match self.value() {
                Value::Enum(number, _) => visitor.visit_u32(number),
                _ => self.deserialize_any(visitor),
            }
        }
    )*};
}

impl<'de> Deserializer<'de> for Node<'de> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        let result = match self.value() {
            Value::List => return SeqDeserializer::new(self.children()).deserialize_any(visitor),
            Value::Struct => {
                let fields = self.children().map(|field| (field.name(), field));
                return MapDeserializer::new(fields).deserialize_any(visitor);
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
        result.map_err(|error: Error| {
            serde::de::Error::custom(format_args!("field {}, offset {:#x}: {error}", self.name(), self.at()))
        })
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        if self.value() == Value::Null { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'de>>(self, _: &str, _: &[&str], visitor: V) -> Result<V::Value, Error> {
        match self.value() {
            Value::Enum(_, Some(name)) => visitor.visit_enum(name.into_deserializer()),
            Value::Text(bytes) => visitor.visit_enum(text::decode(bytes).into_deserializer()),
            // Not as a number, which serde would take for the position of a variant.
            Value::Enum(number, None) => visitor.visit_enum(number.to_string().into_deserializer()),
            _ => self.deserialize_any(visitor),
        }
    }

    fn deserialize_bytes<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.value() {
            Value::Bytes(bytes) | Value::Text(bytes) => visitor.visit_borrowed_bytes(bytes),
            _ => self.deserialize_any(visitor),
        }
    }

    fn deserialize_byte_buf<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.deserialize_bytes(visitor)
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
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

impl<'de> IntoDeserializer<'de, Error> for Node<'de> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}
