//! Prints the health of every class of creature, then all values of one asset.
//!
//! ```text
//! cargo run -- demo --save demo.package
//! cargo run --example health -- demo.package Swarm.Phase
//! ```

use assetfs::{Assets, Node, Value};
use serde::Deserialize;

/// A `ClassAttributes` has 22 fields. Name only those that you want.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Attributes {
    base_health: f32,
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut arguments = std::env::args().skip(1);
    let assets = Assets::open(arguments.next().ok_or("usage: health PACKAGE [ASSET]")?)?;

    for asset in assets.iter().filter(|asset| asset.type_name() == "ClassAttributes") {
        let attributes: Attributes = asset.deserialize()?;
        println!("{}: {}", asset.name(), attributes.base_health);
    }
    if let Some(name) = arguments.next() {
        print(assets.get(&name)?.document()?.root(), 0);
    }
    Ok(())
}

fn print(node: Node<'_>, indent: usize) {
    match (node.value(), node.text()) {
        (_, Some(text)) => println!("{:indent$}{} = {text:?}", "", node.name()),
        (Value::Struct | Value::List, _) => println!("{:indent$}{}", "", node.name()),
        (value, _) => println!("{:indent$}{} = {value:?}", "", node.name()),
    }
    node.children().for_each(|child| print(child, indent + 2));
}
