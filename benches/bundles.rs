//! Writes the Unity bundles that `scripts/bench` measures to a folder.

#[path = "../tests/support/unity/mod.rs"]
mod unity;

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use unity::classes::{self, Pixels, RESOURCE_PATH, RGBA32};
use unity::{Bundle, CAB, LZ4, LZMA, Object, RESOURCE};

/// Together they hold more than the default cache does.
const LZMA_BUNDLES: usize = 12;
const LZMA_BUNDLE_SIZE: usize = 6 << 20;

fn main() -> io::Result<()> {
    let Some(dir) = env::args().skip(1).find(|argument| argument != "--bench").map(PathBuf::from) else {
        eprintln!("Give a folder: cargo bench --bench bundles -- DIR");
        return Ok(());
    };
    fs::create_dir_all(&dir)?;
    fs::write(dir.join("resource.bundle"), unity::with_resource(&unity::resource(400_000_000)))?;
    fs::write(dir.join("large.bundle"), large_objects())?;
    fs::write(dir.join("textures.bundle"), textures())?;

    let bytes = unity::resource(LZMA_BUNDLE_SIZE);
    let texts =
        bytes.chunks(20_000).zip(1..).map(|(text, path_id)| classes::text_asset(path_id, "text", text));
    write_lzma_bundles(&dir.join("lzma-objects"), &Vec::from_iter(texts), b"")?;
    write_lzma_bundles(&dir.join("lzma-resources"), &unity::objects(), &bytes)
}

/// Eight equal objects, each of which has 20 MB as JSON.
fn large_objects() -> Vec<u8> {
    let bytes = unity::resource(10_000_000);
    let object = |path_id| classes::script_object(path_id, "large", [classes::bytes("bytes", &bytes)]);
    let file = unity::serialized(22, true, &Vec::from_iter((1..=8).map(object)));
    Bundle::new(8, LZ4, 128 << 10, &[(CAB, &file)]).bytes()
}

/// A thousand textures of 128 by 128 pixels, which lie in a resource and have project paths.
fn textures() -> Vec<u8> {
    const SIZE: i32 = 128 * 128 * 4;
    let paths = Vec::from_iter((0..1000).map(|number| format!("Assets/Art/{number}.png")));
    let listed = Vec::from_iter(paths.iter().map(String::as_str).zip(2..));
    let texture = |&(_, path_id): &(_, i64)| {
        let pixels = Pixels::Streamed(RESOURCE_PATH, (path_id - 2) * i64::from(SIZE), SIZE);
        classes::texture(path_id, "texture", [128, 128, RGBA32], pixels)
    };
    let objects = Vec::from_iter(listed.iter().map(texture).chain([classes::asset_bundle(&listed)]));
    let (file, pixels) =
        (unity::serialized(22, true, &objects), unity::resource(paths.len() * SIZE as usize));
    Bundle::new(8, LZ4, 128 << 10, &[(CAB, &file), (RESOURCE, &pixels)]).bytes()
}

/// Equal bundles of one LZMA block each, whose files differ in their names.
fn write_lzma_bundles(folder: &Path, objects: &[Object], resource: &[u8]) -> io::Result<()> {
    let file = unity::serialized(22, true, objects);
    let mut bundle = Bundle::new(8, LZMA, usize::MAX, &[(CAB, &file), (RESOURCE, resource)]);
    fs::create_dir_all(folder)?;
    for number in 0..LZMA_BUNDLES {
        bundle.files[0].name = format!("CAB-{number}");
        bundle.files[1].name = format!("CAB-{number}.resS");
        fs::write(folder.join(format!("{number}.bundle")), bundle.bytes())?;
    }
    Ok(())
}
