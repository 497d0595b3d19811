//! Writes the Unity bundles that `scripts/bench` measures to a folder.

#[path = "../tests/support/unity/mod.rs"]
mod unity;

use std::path::PathBuf;
use std::{env, fs, io};

use unity::{Bundle, CAB, LZ4, Object};

fn main() -> io::Result<()> {
    let Some(dir) = env::args().skip(1).find(|argument| argument != "--bench").map(PathBuf::from) else {
        eprintln!("Give a folder: cargo bench --bench bundles -- DIR");
        return Ok(());
    };
    let copies = unity::objects().into_iter().cycle().zip(1..=20_000);
    let objects: Vec<_> = copies.map(|(object, path_id)| Object { path_id, ..object }).collect();
    let bundle = Bundle::new(8, LZ4, 128 << 10, &[(CAB, &unity::serialized(22, true, &objects))]);
    fs::write(dir.join("objects.bundle"), bundle.bytes())?;
    fs::write(dir.join("resource.bundle"), unity::with_resource(&unity::resource(400_000_000)))
}
