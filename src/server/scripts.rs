//! Lays out a server's scripts. A server runs Lua's source and knows a script by the name of its file,
//! whereas the game has bytecode under the hash of that name.

use foldhash::HashMap;

use super::layout::ScriptRule;
use super::planner::Planner;
use super::template::{NAME, fill, fixed_folder};
use super::{Bytecode, ServerContent};
use crate::assets::{Asset, Assets, Reference};
use crate::base::text;
use crate::decode::{FileKind, LUA_BYTECODE};
use crate::error::{Error, ErrorKind};
use crate::name::{AssetName, group_id, hash};
use crate::view::ViewId;

impl Planner<'_> {
    pub(super) fn add_scripts(&mut self, rules: &[ScriptRule], bytecode: Bytecode) {
        let (mut wanted, mut left_out, mut absent) = (Vec::new(), Vec::new(), Vec::new());
        for rule in rules {
            self.folder.folders.extend(fixed_folder(rule.path.get_ref()).map(String::from));
            let is_in_group = |script: &Asset<'_>| script.key().group == group_id(&*rule.group);
            let scripts = Vec::from_iter(all_scripts(self.assets).filter(is_in_group));
            if scripts.is_empty() {
                absent.push(&*rule.group);
            }
            let mut count_left_out = 0;
            for script in scripts {
                match content_of(script) {
                    Ok(ServerContent::Bytecode(_)) if bytecode == Bytecode::LeftOut => count_left_out += 1,
                    Ok(content) => wanted.push((rule, script, content)),
                    Err(error) => self.folder.findings.push(error),
                }
            }
            if count_left_out > 0 {
                left_out.push(format!(
                    "{} of {}",
                    text::count(count_left_out, "script", "scripts"),
                    rule.group
                ));
            }
        }

        let unnamed = wanted.iter().map(|&(_, script, _)| script).filter(|script| !script.has_name());
        let found_names = find_names(self.assets, rules, unnamed);
        for (rule, script, content) in wanted {
            let found_name = found_names.get(&script.key().instance).filter(|_| !script.has_name());
            let name = found_name.map_or(script.stem().without_prefix(), String::as_str);
            let path = fill(rule.path.get_ref(), &[(NAME, name)]);
            if found_name.is_none() && !script.has_name() {
                self.unnamed.push(path.clone());
            }
            self.add_file(path, content, rule.keep_existing);
        }
        self.warn_of_scripts(&left_out, &absent);
    }

    fn warn_of_scripts(&mut self, left_out: &[String], absent_groups: &[&str]) {
        let server = self.server;
        let decompile = "give `extract` a --decompiler, such as a script that runs unluac";
        let (left_out, absent) = (left_out.join(" and "), absent_groups.join(" or "));
        let warning = match (left_out.is_empty(), absent.is_empty()) {
            (true, true) => return,
            (false, true) => {
                format!("{server} runs Lua's source, so the bytecode of {left_out} is left out; {decompile}")
            }
            (false, false) => format!(
                "{server} runs Lua's source, so the bytecode of {left_out} is left out, and the sources \
                 have no scripts of {absent}; {decompile}"
            ),
            (true, false) => format!(
                "the sources have no scripts of {absent} for {server}; add the game's ServerData.package, \
                 and {decompile}"
            ),
        };
        self.folder.warnings.push(warning);
    }
}

/// Whether `bytes` can be the source of a script. Every kind of Lua's bytecode starts with ESC.
pub fn may_be_lua_source(bytes: &[u8]) -> bool {
    !bytes.starts_with(b"\x1B") && !bytes.contains(&0)
}

fn all_scripts(assets: &Assets) -> impl Iterator<Item = Asset<'_>> {
    assets.iter().filter(|asset| asset.file_kind() == Some(FileKind::Lua))
}

fn content_of(script: Asset<'_>) -> Result<ServerContent, Error> {
    let is_bytecode = script.desktop_files()?.files.iter().any(|file| file.extension == LUA_BYTECODE);
    if is_bytecode {
        return Ok(ServerContent::Bytecode(script.index() as u32));
    }
    if !may_be_lua_source(&script.data()?) {
        let error =
            Error::new(ErrorKind::Damaged, "it is neither Lua's source nor its bytecode, so it is left out");
        return Err(script.with_place(error));
    }
    Ok(ServerContent::Asset(ViewId::DATA, script.index() as u32))
}

/// Names that hash to the instances of `unnamed`. The layout has a few, assets name their abilities, and the
/// scripts name themselves and each other in their strings.
fn find_names<'a>(
    assets: &Assets,
    rules: &[ScriptRule],
    unnamed: impl Iterator<Item = Asset<'a>>,
) -> HashMap<u64, String> {
    let mut names: HashMap<u64, Option<String>> =
        unnamed.map(|script| (script.key().instance, None)).collect();
    if names.is_empty() {
        return HashMap::default();
    }
    let mut offer = |name: &[u8]| {
        if let Some(unknown @ None) = names.get_mut(&hash::name(name).into()) {
            *unknown = Some(text::decode(name).into_owned());
        }
    };
    rules.iter().flat_map(|rule| &rule.names).for_each(|name| offer(name.as_bytes()));
    // `require` goes by letter case, so the name of a file in a script goes before any other word there, and
    // that before the spelling in an asset. An entry that cannot be read only gives no names here.
    let scripts = Vec::from_iter(all_scripts(assets).filter_map(|script| script.data().ok()));
    let is_in_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    let file_names =
        scripts.iter().flat_map(|data| data.split(|byte| !is_in_word(byte) && !b"-.".contains(byte)));
    file_names.filter_map(|name| name.strip_suffix(b".lua")).for_each(&mut offer);
    let words = scripts.iter().flat_map(|data| data.split(|byte| !is_in_word(byte)));
    words.filter(|word| !word.is_empty()).for_each(&mut offer);
    for asset in assets.iter().filter(|asset| asset.format().is_some()) {
        let _ = asset.scan_references(|field, target| {
            if target.is_some_and(|target| target.file_kind() == Some(FileKind::Lua)) {
                let reference = Reference::new(asset, field, target);
                offer(&text::encode(AssetName::parse(reference.name()).stem.without_prefix()));
            }
        });
    }
    names.into_iter().filter_map(|(instance, name)| Some((instance, name?))).collect()
}
