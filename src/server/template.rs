//! The paths of a layout, which have placeholders such as `{name}`.

use crate::assets::push_safe;
use crate::base::limits;

pub const NAME: &str = "{name}";
pub const STAGE: &str = "{stage}";
pub const REFERENCE: &str = "{reference}";

/// `template` with each placeholder replaced by its value. A value is never searched for placeholders itself.
pub fn fill(template: &str, values: &[(&str, &str)]) -> String {
    let (mut path, mut rest) = (String::new(), template);
    while let Some(start) = rest.find('{')
        && let Some((placeholder, value)) = values.iter().find(|(known, _)| rest[start..].starts_with(known))
    {
        path.extend([&rest[..start], value]);
        rest = &rest[start + placeholder.len()..];
    }
    path + rest
}

/// The folder of the files of `template`, unless that depends on the file.
pub fn fixed_folder(template: &str) -> Option<&str> {
    template.rsplit_once('/').map(|(folder, _)| folder).filter(|folder| !folder.contains('{'))
}

/// Whether `path` stays below the folder that it is joined to, and the tree can show it as it is.
pub fn is_safe_path(path: &str) -> bool {
    path.split('/').all(|part| {
        let mut safe = String::new();
        push_safe(&mut safe, part, limits::FILE_NAME);
        safe == part
    })
}

/// What is wrong with `template`, which may have the placeholders `allowed` and must have `required`.
pub fn why_invalid(template: &str, allowed: &[&str], required: Option<&str>) -> Option<String> {
    let filled = fill(template, &Vec::from_iter(allowed.iter().map(|&placeholder| (placeholder, "x"))));
    if filled.contains(STAGE) {
        Some(format!("the path has {STAGE}, so its rule needs `names` that each have a `stage`"))
    } else if filled.contains(['{', '}']) {
        let allowed = if allowed.is_empty() { "none".into() } else { allowed.join(", ") };
        Some(format!("the path has an unknown placeholder; here it may have {allowed}"))
    } else if !is_safe_path(&filled) {
        let form = "with / between its parts and no dot at their start";
        Some(format!("a path must lead down from the server's folder, {form}"))
    } else {
        let missing = required.filter(|required| !template.contains(required))?;
        Some(format!("the path needs {missing}, or all its files would be one"))
    }
}
