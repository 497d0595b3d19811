//! How much more memory this process can have. The files are those of `proc(5)`, and of the kernel's
//! documentation of control groups. The `sysinfo` crate reads only the topmost group, and no `ulimit`.

use std::fs;
use std::path::Path;

const KIB: u64 = 1024;

/// Where one version of control groups keeps its figures on memory.
struct CgroupFiles {
    /// How `/proc/self/cgroup` names the controller. Version 2 has one hierarchy, without a name.
    controller: &'static str,
    mount: &'static str,
    limit: &'static str,
    usage: &'static str,
    /// The rows of `memory.stat` for the page cache. It counts as used, but the kernel frees it on demand.
    page_cache: [&'static str; 2],
}

const CGROUP_VERSIONS: [CgroupFiles; 2] = [
    CgroupFiles {
        controller: "memory",
        mount: "sys/fs/cgroup/memory",
        limit: "memory.limit_in_bytes",
        usage: "memory.usage_in_bytes",
        page_cache: ["total_active_file", "total_inactive_file"],
    },
    CgroupFiles {
        controller: "",
        mount: "sys/fs/cgroup",
        limit: "memory.max",
        usage: "memory.current",
        page_cache: ["active_file", "inactive_file"],
    },
];

/// Version 1 spells "no limit" as a number that is larger than this, and version 2 as `max`.
const NO_CGROUP_LIMIT: u64 = 1 << 62;

/// The rows of `/proc/self/limits` for `ulimit -d` and `-v`, each with the row of `status` that it limits.
const ULIMITS: [(&str, &str); 2] = [("Max data size", "VmData:"), ("Max address space", "VmSize:")];

/// The least that the machine, the control groups and `ulimit` leave, in bytes. It is `usize::MAX` where the
/// system does not tell, as outside Linux.
pub fn available() -> usize {
    let bytes = if cfg!(target_os = "linux") { available_under(Path::new("/")) } else { None };
    bytes.and_then(|bytes| bytes.try_into().ok()).unwrap_or(usize::MAX)
}

fn available_under(root: &Path) -> Option<u64> {
    [left_on_machine(root), left_by_ulimits(root), left_in_cgroups(root)].into_iter().flatten().min()
}

fn left_on_machine(root: &Path) -> Option<u64> {
    let table = read(root, "proc/meminfo")?;
    Some((number_after(&table, "MemAvailable:")? + number_after(&table, "SwapFree:")?) * KIB)
}

fn left_by_ulimits(root: &Path) -> Option<u64> {
    let limits = read(root, "proc/self/limits")?;
    let left = |(limit, usage)| {
        let limit = number_after(&limits, limit)?;
        Some(limit.saturating_sub(number_after(&read(root, "proc/self/status")?, usage)? * KIB))
    };
    ULIMITS.into_iter().filter_map(left).min()
}

/// The limit of each group above the process's own applies too. A container sees only some of them.
fn left_in_cgroups(root: &Path) -> Option<u64> {
    let mut left = Vec::new();
    for line in read(root, "proc/self/cgroup")?.lines() {
        let (controllers, own_group) = line.split_once(':')?.1.split_once(":/")?;
        let is_meant = |files: &&CgroupFiles| controllers.split(',').any(|name| name == files.controller);
        if let Some(files) = CGROUP_VERSIONS.iter().find(is_meant) {
            let folders = Path::new(own_group).ancestors().map(|group| root.join(files.mount).join(group));
            left.extend(folders.filter_map(|folder| left_in_cgroup(&folder, files)));
        }
    }
    left.into_iter().min()
}

fn left_in_cgroup(folder: &Path, files: &CgroupFiles) -> Option<u64> {
    let number_in = |file| read(folder, file)?.trim().parse::<u64>().ok();
    let limit = number_in(files.limit).filter(|&limit| limit < NO_CGROUP_LIMIT)?;
    let table = read(folder, "memory.stat").unwrap_or_default();
    let page_cache = files.page_cache.iter().filter_map(|row| number_after(&table, row)).sum();
    Some(limit.saturating_sub(number_in(files.usage)?.saturating_sub(page_cache)))
}

fn read(folder: &Path, file: &str) -> Option<String> {
    fs::read_to_string(folder.join(file)).ok()
}

/// The first figure of the row that starts with `label`. A word such as `unlimited` gives none.
fn number_after(table: &str, label: &str) -> Option<u64> {
    table.lines().find_map(|row| row.strip_prefix(label))?.split_whitespace().next()?.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What is available on a machine with 9,000 KiB to spare that has these further files.
    fn available_with(files: &[(&str, &str)]) -> Option<u64> {
        let root = tempfile::tempdir().unwrap();
        let machine = ("proc/meminfo", "MemFree:  5 kB\nMemAvailable:   8000 kB\nSwapFree:  1000 kB\n");
        for (file, text) in files.iter().chain([&machine]) {
            let path = root.path().join(file);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        available_under(root.path())
    }

    #[test]
    fn a_ulimit_counts_if_it_leaves_less_than_the_machine() {
        let status = ("proc/self/status", "VmSize:\t  90 kB\nVmData:\t  2 kB\n");
        for (limits, left) in [
            ("Max data size   unlimited   unlimited   bytes\n", 9000 * KIB),
            ("Max data size   5000   unlimited   bytes\n", 5000 - 2 * KIB),
            ("Max address space   100000   100000   bytes\n", 100_000 - 90 * KIB),
        ] {
            assert_eq!(available_with(&[status, ("proc/self/limits", limits)]), Some(left));
        }
    }

    #[test]
    fn the_limit_of_a_parent_group_counts_and_the_page_cache_does_not() {
        let files = [
            ("proc/self/cgroup", "0::/user.slice/game.scope\n"),
            ("sys/fs/cgroup/user.slice/game.scope/memory.max", "max\n"),
            ("sys/fs/cgroup/user.slice/memory.max", "1000\n"),
            ("sys/fs/cgroup/user.slice/memory.current", "990\n"),
            ("sys/fs/cgroup/user.slice/memory.stat", "anon 290\ninactive_file 500\nactive_file 200\n"),
        ];
        assert_eq!(available_with(&files), Some(710));
    }

    #[test]
    fn a_container_of_version_1_finds_its_group_at_the_top() {
        let files = [
            ("proc/self/cgroup", "5:cpu,cpuacct:/docker/a\n4:memory:/docker/a\n0::/\n"),
            ("sys/fs/cgroup/memory/memory.limit_in_bytes", "1000\n"),
            ("sys/fs/cgroup/memory/memory.usage_in_bytes", "900\n"),
            ("sys/fs/cgroup/memory/memory.stat", "active_file 1\ntotal_active_file 30\n"),
        ];
        assert_eq!(available_with(&files), Some(130));
    }
}
