//! Every public item of the release, with its signature and its traits. Most of this is tested by compiling.

use std::borrow::Cow;
use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::ops::Deref;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use assetfs::{
    Asset, Assets, Build, Children, Document, Error, ErrorKind, Node, Options, Value, Vector, View,
};
use serde::de::value::Error as SerdeError;
use serde::de::{DeserializeOwned, Deserializer, IntoDeserializer};

use crate::support::project;

/// Compiles only if the type has all of these traits.
macro_rules! implements {
    ($type:ty: $($bounds:tt)+) => {
        const _: () = {
            const fn check<T: $($bounds)+>() {}
            check::<$type>();
        };
    };
}

/// The compiler derives these from private fields, so a change to one can take them away unnoticed.
trait AutoTraits: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe {}
impl<T: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe> AutoTraits for T {}

implements!(Assets: Debug + Send + Sync + Unpin + 'static);
implements!(Asset<'static>: Copy + Debug + Send + Sync + Unpin);
implements!(Options: Clone + Debug + Default + AutoTraits + 'static);
implements!(Error: Clone + std::error::Error + AutoTraits + 'static);
implements!(ErrorKind: Copy + Debug + Eq + AutoTraits);
implements!(View: Copy + Debug + Ord + Hash + AutoTraits);
implements!(Build: Copy + Debug + Display + Ord + Hash + AutoTraits);
implements!(Document: Debug + AutoTraits + 'static);
implements!(Node<'static>: Copy + Debug + AutoTraits);
implements!(Node<'static>: Deserializer<'static, Error = SerdeError>);
implements!(Node<'static>: IntoDeserializer<'static, SerdeError, Deserializer = Node<'static>>);
implements!(Children<'static>: Clone + Iterator<Item = Node<'static>> + AutoTraits);
implements!(Value<'static>: Clone + Debug + PartialEq + AutoTraits);
implements!(Vector: Copy + Debug + PartialEq + Deref<Target = [f32]> + AutoTraits + 'static);

fn _assets<P: AsRef<Path>>() {
    let _: fn(P) -> Result<Assets, Error> = Assets::open;
    let _: for<'a> fn(&'a Assets, &str) -> Result<Asset<'a>, Error> = Assets::get;
    let _: fn(&Assets) -> &[Error] = Assets::flaws;
    let _: fn(&Error) -> ErrorKind = Error::kind;
}

fn _iter(assets: &Assets) -> impl ExactSizeIterator<Item = Asset<'_>> + Send + Sync + Unpin {
    Assets::iter(assets)
}

fn _asset<'a, T: DeserializeOwned>(_: Asset<'a>) {
    let _: fn(Asset<'a>) -> &'a str = Asset::name;
    let _: fn(Asset<'a>) -> &'a str = Asset::type_name;
    let _: fn(Asset<'a>) -> String = Asset::path;
    let _: fn(Asset<'a>) -> u64 = Asset::size;
    let _: fn(Asset<'a>, View) -> bool = Asset::has;
    let _: fn(Asset<'a>) -> Result<Arc<Document>, Error> = Asset::document;
    let _: fn(Asset<'a>) -> Result<T, Error> = Asset::deserialize::<T>;
    let _: fn(Asset<'a>, View) -> Result<Vec<u8>, Error> = Asset::read;
}

fn _options<P: Into<PathBuf>, Sources: IntoIterator<Item: AsRef<Path>>>() {
    let _: fn() -> Options = Options::new;
    let _: fn(&mut Options, P) -> &mut Options = Options::catalog;
    let _: fn(&mut Options, P) -> &mut Options = Options::registry;
    let _: fn(&mut Options, Build) -> &mut Options = Options::build;
    let _: fn(&mut Options, usize) -> &mut Options = Options::cache_size;
    let _: fn(&Options, Sources) -> Result<Assets, Error> = Options::open;
    let _: fn(&Options, &str, Vec<u8>) -> Result<Assets, Error> = Options::open_bytes;
}

fn _node<'a>(_: Node<'a>) {
    let _: fn(&Document) -> Node<'_> = Document::root;
    let _: fn(Node<'a>) -> Value<'a> = Node::value;
    let _: fn(Node<'a>) -> &'a str = Node::name;
    let _: fn(Node<'a>) -> Children<'a> = Node::children;
    let _: fn(Node<'a>, &str) -> Option<Node<'a>> = Node::get;
    let _: fn(Node<'a>) -> Option<Cow<'a, str>> = Node::text;
}

fn _value<'a>(_: Value<'a>) {
    let _: [Value<'a>; 3] = [Value::Null, Value::List, Value::Struct];
    let _: fn(bool) -> Value<'a> = Value::Bool;
    let _: fn(i64) -> Value<'a> = Value::Int;
    let _: fn(i64) -> Value<'a> = Value::I64;
    let _: fn(u64) -> Value<'a> = Value::U64;
    let _: fn(f32) -> Value<'a> = Value::F32;
    let _: fn(f64) -> Value<'a> = Value::F64;
    let _: fn(u32) -> Value<'a> = Value::Id;
    let _: fn(u32, Option<&'a str>) -> Value<'a> = Value::Enum;
    let _: fn(Vector) -> Value<'a> = Value::Vector;
    let _: fn(&'a [u8]) -> Value<'a> = Value::Text;
    let _: fn(&'a [u8]) -> Value<'a> = Value::Bytes;
}

/// Covariance also follows from private fields.
fn _lifetimes_can_be_shortened<'short, 'long: 'short>(
    borrowers: (Asset<'long>, Node<'long>, Children<'long>, Value<'long>),
) -> (Asset<'short>, Node<'short>, Children<'short>, Value<'short>) {
    borrowers
}

/// A destructor on `Children` or `Value` would keep the document borrowed to the end of the scope.
fn _a_borrow_ends_at_its_last_use(document: Document) -> Document {
    let _children = document.root().children();
    let _value = document.root().value();
    document
}

/// Asserts the names of all released variants, and the numbers that `as` gives them.
macro_rules! assert_variants {
    ($enum:ident: $($variant:ident)+) => {
        for (number, (variant, name)) in [$(($enum::$variant, stringify!($variant))),+].into_iter().enumerate() {
            assert_eq!((variant as usize, format!("{variant:?}")), (number, name.to_owned()));
        }
    };
}

#[test]
fn variants_keep_their_names_numbers_and_order() {
    assert_variants!(ErrorKind: Io Source Catalog NotFound Damaged Misfit NoFormat Changed Deserialize);
    assert_variants!(View: Json Xml Text Data Raw);
    assert_variants!(Build: V103 V127);
    assert!([View::Json, View::Xml, View::Text, View::Data, View::Raw].is_sorted());
    assert!(Build::V103 < Build::V127);
    assert_eq!(format!("{} {}", Build::V103, Build::V127), "103 127");
}

#[test]
fn the_features_keep_their_names_and_stay_on_by_default() {
    #[derive(serde::Deserialize)]
    struct Manifest {
        features: std::collections::BTreeMap<String, Vec<String>>,
    }

    let manifest = std::fs::read_to_string(project("Cargo.toml")).unwrap();
    let Manifest { features } = toml::from_str(&manifest).unwrap();
    for name in ["fuse", "unity"].map(String::from) {
        assert!(features.contains_key(&name) && features["default"].contains(&name), "{name}: {features:?}");
    }
}
