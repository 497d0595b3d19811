//! The command line as `mount` and fstab spell it: `assetfs SOURCE MOUNTPOINT -o view=xml,flat`.
//!
//! Each option becomes the flag of the same name, so that one parser checks both and they cannot drift apart.

use std::ffi::{OsStr, OsString};
use std::path::Path;

use anyhow::bail;
use clap::{Args, CommandFactory, Parser};

use super::mount::MountFlags;
use super::{Cli, Command};
use crate::base::text::did_you_mean;
use crate::fs::options;

/// What `mount` passes on that is meant for itself, or that changes nothing here: the mount is always
/// read-only, and holds no program or device.
const IGNORED_OPTIONS: &str = "defaults rw ro dev nodev suid nosuid exec noexec atime noatime relatime strictatime \
    nodiratime lazytime sync async auto noauto user nouser users owner group nofail _netdev comment \
    default_permissions";

/// Parses the program's arguments. Like clap, it ends the process if they ask for help or are wrong.
pub fn parse(mut args: Vec<OsString>) -> anyhow::Result<Command> {
    let mut is_helper = false;
    if let [_, source, mountpoint, rest @ ..] = &args[..]
        && is_source(source)
    {
        if !rest.iter().any(|arg| arg.as_encoded_bytes().starts_with(b"-o")) {
            let (source, mountpoint) = (source.display(), mountpoint.display());
            bail!("there is no command `{source}`; to mount it, run `assetfs mount {source} {mountpoint}`");
        }
        args.insert(1, "mount".into());
        is_helper = true;
    }
    let command = Cli::parse_from(&args).command;
    let option_lists = match &command {
        Command::Mount(mount) => &mount.flags.options[..],
        Command::Demo(demo) => &demo.flags.options[..],
        _ => &[],
    };
    if option_lists.is_empty() {
        return Ok(command);
    }
    // The options go right behind the program's name and the command, so that a flag that was typed overrides
    // them.
    args.splice(2..2, options_as_flags(option_lists)?);
    let mut command = Cli::parse_from(args).command;
    if let Command::Mount(mount) = &mut command {
        mount.flags.is_helper = is_helper;
    }
    Ok(command)
}

/// Whether an option is not meant for assetfs. By `mount(8)`, those that start with `x-` are for other
/// programs.
fn is_ignored(name: &str) -> bool {
    name.to_lowercase().replace('_', "-").starts_with("x-")
        || IGNORED_OPTIONS.split(' ').any(|word| word == name)
}

/// Whether the first argument is a path, and not a flag, a command, or a misspelt one.
fn is_source(first: &OsStr) -> bool {
    let text = first.to_string_lossy();
    (text.contains(['/', '.']) || Path::new(first).exists())
        && !text.starts_with('-')
        && text != "help"
        && Cli::command().find_subcommand(first).is_none()
}

/// Turns the values of `-o` into the flags of the same names.
fn options_as_flags(option_lists: &[OsString]) -> anyhow::Result<Vec<OsString>> {
    let command = MountFlags::augment_args(clap::Command::new("mount"));
    let known: Vec<_> = command.get_arguments().filter_map(clap::Arg::get_long).collect();
    let mut flags = Vec::new();
    for (name, value) in option_lists.iter().flat_map(|list| options::split(list)) {
        let long = name.replace('_', "-");
        if let Some(arg) = command.get_arguments().find(|arg| arg.get_long() == Some(&long)) {
            if value.is_none() && arg.get_action().takes_values() {
                bail!("-o: the option `{name}` needs a value, as in `{name}=…`");
            }
            let mut flag = OsString::from(format!("--{long}"));
            if let Some(value) = value {
                flag.push("=");
                flag.push(value);
            }
            flags.push(flag);
        } else if !is_ignored(&name) {
            let hint = did_you_mean(&name, known.iter().map(|long| long.replace('-', "_")));
            bail!("-o: there is no option `{name}`{hint}");
        }
    }
    Ok(flags)
}
