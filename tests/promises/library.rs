//! What the library's items gave in the release.

use std::path::{Path, PathBuf};

use assetfs::{Assets, Build, Error, ErrorKind, Options, Value, View};
use serde::Deserialize;

use crate::fixtures::fixture;

fn options() -> Options {
    let mut options = Options::default();
    options.catalog(fixture("formats"));
    options
}

fn open(name: &str) -> Assets {
    options().open([fixture(name)]).unwrap()
}

#[test]
fn sources_come_in_any_collection() {
    let (options, path) = (options(), fixture("values.package"));
    let (text, paths) = (path.to_str().unwrap(), vec![path.clone()]);
    let opened = [
        options.open([text]),
        options.open([path.as_path()]),
        options.open(vec![text.to_owned()]),
        options.open(&paths),
        options.open(&paths[..]),
        options.open(Some(&path)),
        options.open(paths.iter().map(PathBuf::as_path).chain(None::<&Path>)),
        options.open_bytes("in memory", std::fs::read(&path).unwrap()),
        Assets::open(text),
    ];
    assert_eq!(opened.map(|assets| assets.unwrap().iter().len()), [12; 9]);
}

#[test]
fn options_take_effect() {
    let sources = ["odd.package", "values.package", "loose/Desk.Lamp"].map(fixture);
    let assets = options().registry(fixture("names")).build(Build::V103).cache_size(0).open(sources).unwrap();
    assert_eq!(assets.get("0x00005678.Lamp").unwrap().path(), "Lamp/shelf~/Numbered.Lamp");
    assert_eq!(assets.get("Fuel.Gauge").unwrap().document().unwrap_err().kind(), ErrorKind::Misfit);
    let lamp = assets.get("0x00000000/Desk.Lamp").unwrap().document().unwrap();
    assert_eq!(lamp.root().get("power").unwrap().value(), Value::F32(75.0));
}

#[test]
fn an_asset_has_its_names_and_views() {
    let assets = open("odd.package");
    let first: Vec<_> = assets.iter().take(3).map(|asset| asset.path()).collect();
    assert_eq!(first, ["Lamp/0x00000000/Desk.Lamp", "Lamp/0x00000000/Desk@2.Lamp", "Lamp/cellar/Desk.Lamp"]);

    let lamp = assets.get("desk@2.lamp").unwrap();
    assert_eq!((lamp.name(), lamp.type_name(), lamp.size()), ("Desk@2.Lamp", "Lamp", 12));
    assert_eq!(format!("{lamp:?}"), r#"Asset("Lamp/0x00000000/Desk@2.Lamp")"#);
    assert_eq!(lamp.read(View::Text).unwrap(), b"power = 2.0\nnext = null\nlit = true\n");
    assert!(lamp.read(View::Json).unwrap().starts_with(b"{\n  \"power\": 2.0,"));
    assert!(String::from_utf8(lamp.read(View::Xml).unwrap()).unwrap().contains("<power>2.0</power>"));
    assert_eq!(lamp.read(View::Data).unwrap(), b"\0\0\0\x40\0\0\0\0\x01\0\0\0");
    assert_eq!(lamp.read(View::Raw).unwrap().len(), 17);

    let memo = assets.get("Readme.Memo").unwrap();
    let views = [View::Json, View::Xml, View::Text, View::Data, View::Raw];
    assert_eq!(views.map(|view| memo.has(view)), [false, false, false, true, true]);
}

#[test]
fn each_type_of_field_has_its_value() {
    let assets = open("values.package");
    let document = assets.get("Full.Specimen").unwrap().document().unwrap();
    let field = |name| document.root().get(name).unwrap();
    for (name, value) in [
        ("flag", Value::Bool(true)),
        ("tiny", Value::Int(-128)),
        ("count", Value::Int(u32::MAX.into())),
        ("long", Value::I64(i64::MIN)),
        ("huge", Value::U64(u64::MAX)),
        ("gain%", Value::F32(0.1)),
        ("double", Value::F64(0.1)),
        ("id", Value::Id(0xDEAD_BEEF)),
        ("object", Value::Id(7)),
        ("glow", Value::Enum(2, Some("very bright"))),
        ("mode", Value::Enum(9, None)),
        ("label", Value::Text(b"brass")),
        ("lamp", Value::Text(b"Desk.Lamp")),
        ("sound", Value::Text(b"attic!Old.Lamp")),
        ("state", Value::Bytes(&[0, 1, 0xFE, 0xFF])),
        ("title", Value::Struct),
        ("spare", Value::Struct),
        ("tags", Value::List),
        ("levels", Value::List),
    ] {
        assert_eq!((field(name).name(), field(name).value()), (name, value));
    }
    assert!(matches!(field("position").value(), Value::Vector(parts) if *parts == [1.0, 2.5, 0.0]));
    let keys: Vec<_> = field("keys").children().map(|key| (key.name(), key.value())).collect();
    assert_eq!(keys[1..3], [("keys", Value::Struct), ("keys", Value::Null)]);
    assert!(field("sockets").get("sockets").is_none() && field("flag").text().is_none());
    assert_eq!(format!("{:?}", field("socket")), r#"{"name": "left", "weight": F32(1.5)}"#);

    let edge = assets.get("Edge.Specimen").unwrap().document().unwrap();
    let remark = edge.root().get("remark").unwrap();
    assert_eq!((remark.value(), remark.text().unwrap()), (Value::Text(b"caf\xE9 \x80"), "café €".into()));
    assert_eq!(assets.get("Empty.Specimen").unwrap().document().unwrap().root().value(), Value::Null);
}

#[test]
fn a_node_fills_a_users_types() {
    #[derive(Debug, Deserialize, PartialEq)]
    enum Glow {
        #[serde(rename = "dim")]
        Dim,
        #[serde(rename = "bright")]
        Bright,
        #[serde(rename = "5")]
        Unnamed,
    }
    #[derive(Debug, Deserialize, PartialEq)]
    struct Socket<'a> {
        name: &'a str,
        weight: f32,
    }
    #[derive(Debug, Deserialize, PartialEq)]
    struct Specimen {
        huge: u64,
        id: u32,
        glow: u8,
        glows: Vec<Glow>,
        position: [f32; 3],
        state: Vec<u8>,
        tags: Vec<Option<String>>,
    }

    let assets = open("values.package");
    let asset = assets.get("Full.Specimen").unwrap();
    let expected = Specimen {
        huge: u64::MAX,
        id: 0xDEAD_BEEF,
        glow: 2,
        glows: vec![Glow::Dim, Glow::Bright, Glow::Unnamed],
        position: [1.0, 2.5, 0.0],
        state: vec![0, 1, 0xFE, 0xFF],
        tags: vec![Some("red".into()), None, Some(String::new())],
    };
    assert_eq!(asset.deserialize::<Specimen>().unwrap(), expected);

    let document = asset.document().unwrap();
    let field = |name| document.root().get(name).unwrap();
    assert_eq!(Socket::deserialize(field("socket")), Ok(Socket { name: "left", weight: 1.5 }));
    assert_eq!(String::deserialize(field("glow")).unwrap(), "very bright");
    assert_eq!(<&[u8]>::deserialize(field("label")).unwrap(), b"brass");
}

#[test]
fn each_failure_has_its_kind() {
    fn kind<T: std::fmt::Debug>(result: Result<T, Error>) -> ErrorKind {
        result.unwrap_err().kind()
    }

    assert_eq!(kind(Assets::open(fixture("missing.package"))), ErrorKind::Io);
    assert_eq!(kind(options().open_bytes("cut.package", b"DBPF".into())), ErrorKind::Source);
    let no_formats = Options::new().catalog(fixture("missing")).open([fixture("demo.package")]);
    assert_eq!(kind(no_formats), ErrorKind::Catalog);
    assert_eq!(kind(open("odd.package").get("Twin.Lamp")), ErrorKind::NotFound);
    let flaws: Vec<_> = open("short-index.package").flaws().iter().map(Error::kind).collect();
    assert_eq!(flaws, [ErrorKind::Source]);

    let assets = open("bad.package");
    let asset = |name| assets.get(name).unwrap();
    assert!(assets.flaws().is_empty());
    assert_eq!(kind(assets.get("Missing.Lamp")), ErrorKind::NotFound);
    assert_eq!(kind(asset("Broken.Lamp").read(View::Data)), ErrorKind::Damaged);
    assert_eq!(kind(asset("Tail.Lamp").read(View::Json)), ErrorKind::Misfit);
    assert_eq!(kind(asset("Readme.Memo").document()), ErrorKind::NoFormat);
    assert_eq!(kind(asset("Good.Lamp").deserialize::<bool>()), ErrorKind::Deserialize);

    let message = asset("Cut.Lamp").document().unwrap_err().to_string();
    for place in ["bad.package", "Cut.Lamp", "next", "0xc"] {
        assert!(message.contains(place), "{message}");
    }
}
