//! The public API, as a program uses it.

mod support;

use assetfs::{Assets, ErrorKind, Options, Value, View};
use serde::Deserialize;
use support::Scratch;
use support::dbpf::{Entry, named, package, phase};

fn open(bytes: Vec<u8>) -> Assets {
    Options::new().open_bytes("test.package", bytes).unwrap()
}

#[test]
fn an_asset_is_walked_or_fills_a_struct() {
    #[derive(Debug, PartialEq, Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Phase {
        phase_type: String,
        gambit: Vec<Gambit>,
    }
    #[derive(Debug, PartialEq, Deserialize)]
    struct Gambit {
        ability: Option<String>,
    }

    let assets = open(named(&[("Boss.Phase", phase("Zap"))]));
    let asset = assets.get("boss.PHASE").unwrap();
    assert_eq!((asset.name(), asset.type_name(), asset.size()), ("Boss.Phase", "Phase", 77));
    let document = asset.document().unwrap();
    assert_eq!(document.root().get("phaseType").unwrap().value(), Value::Enum(1, Some("sequential")));
    let expected =
        Phase { phase_type: "sequential".into(), gambit: vec![Gambit { ability: Some("Zap".into()) }] };
    assert_eq!(asset.deserialize::<Phase>().unwrap(), expected);
    assert_eq!(asset.read(View::Data).unwrap(), phase("Zap"));
}

#[test]
fn nothing_doubtful_comes_back_as_a_value() {
    let short = Entry::new("Short.Phase", &phase("Zap")[..70]);
    let lying = Entry { size: 5, ..Entry::new("Lying.Phase", phase("Zap")).refpack() };
    let names = Entry::catalog(&["Short.Phase", "Lying.Phase", "Good.Phase", "Other.Thing"]);
    let assets = open(package(&[
        short,
        lying,
        Entry::new("Good.Phase", phase("Zap")),
        Entry::new("Other.Thing", "x"),
        names,
    ]));
    let error = |name| assets.get(name).and_then(|asset| asset.read(View::Json)).unwrap_err();

    let expected = "test.package: Phase/0x00000000/Short.Phase: struct cGambitDefinition, field gambit[0].condition, \
                    offset 0x44: the data ends inside a string";
    assert_eq!(error("Short.Phase").to_string(), expected);
    let kinds = ["Short.Phase", "Lying.Phase", "Other.Thing", "Good.Noun"].map(|name| error(name).kind());
    assert_eq!(kinds, [ErrorKind::Misfit, ErrorKind::Damaged, ErrorKind::NoFormat, ErrorKind::NotFound]);
    let wrong_type = assets.get("Good.Phase").unwrap().deserialize::<Vec<u8>>().unwrap_err();
    assert_eq!(wrong_type.kind(), ErrorKind::Deserialize);
}

#[test]
fn the_sources_of_a_stack_can_be_shared_by_threads() {
    let scratch = Scratch::with_demo();
    let assets = Options::new()
        .open([scratch.path("demo.package"), scratch.write("Swarm.Phase", phase("Zap"))])
        .unwrap();
    let size = std::thread::scope(|scope| scope.spawn(|| assets.get("Swarm.Phase").unwrap().size()).join());
    assert_eq!(size.unwrap(), 77);
}

#[cfg(feature = "unity")]
#[test]
fn a_unity_object_fills_a_struct() {
    #[derive(Deserialize)]
    struct Named {
        #[serde(rename = "m_Name")]
        name: String,
    }

    let assets = open(support::unity::Bundle::sample(7, 2, 22).bytes());
    let named = assets.iter().find(|asset| asset.has(View::Json) && asset.name().contains('.')).unwrap();
    assert_eq!(
        Some(&*named.deserialize::<Named>().unwrap().name),
        named.name().rsplit_once('.').map(|(name, _)| name)
    );
}
