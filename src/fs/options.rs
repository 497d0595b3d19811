//! The syntax of mount options: `name,name=value,…`.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;

/// The names and values of a list. As in libfuse, `\,` is a comma and `\\` a backslash.
pub fn split(list: &OsStr) -> Vec<(String, Option<OsString>)> {
    let (mut options, mut option) = (Vec::new(), Vec::new());
    let mut bytes = list.as_bytes().iter().copied().peekable();
    while let Some(byte) = bytes.next() {
        match byte {
            b',' => options.push(std::mem::take(&mut option)),
            b'\\' => option.push(bytes.next_if(|next| b",\\".contains(next)).unwrap_or(byte)),
            _ => option.push(byte),
        }
    }
    options.push(option);
    options.iter().filter(|option| !option.is_empty()).map(|option| name_and_value(option)).collect()
}

fn name_and_value(option: &[u8]) -> (String, Option<OsString>) {
    let mut parts = option.splitn(2, |&byte| byte == b'=').map(OsStr::from_bytes);
    (parts.next().unwrap_or_default().to_string_lossy().into_owned(), parts.next().map(OsStr::to_owned))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn commas_and_backslashes_can_be_escaped() {
        let options = split(OsStr::new(r"flat,,log=a\,b=c\d\\,view="));
        let expected = [("flat", None), ("log", Some(r"a,b=c\d\")), ("view", Some(""))];
        assert_eq!(options, expected.map(|(name, value)| (name.into(), value.map(Into::into))));
    }
}
