//! Looks through a whole snapshot for files by name.

use ctxgate_context::{Snapshot, file_name, snapshot::Delta};
use rustc_hash::{FxHashMap, FxHashSet};

/// Paths by their last name, in lower case.
#[derive(Default)]
pub struct Namesakes(FxHashMap<String, Vec<String>>);

impl Namesakes {
    pub fn get(&self, name: &str) -> &[String] {
        self.0.get(&name.to_ascii_lowercase()).map_or(&[], Vec::as_slice)
    }
}

/// The files and directories with any of these names, in any case. Without names nothing is listed.
pub fn by_name<'a>(snapshot: &Snapshot, names: impl Iterator<Item = &'a str>) -> Namesakes {
    let names: FxHashSet<String> = names.map(str::to_ascii_lowercase).collect();
    let mut found = Namesakes::default();
    if names.is_empty() {
        return found;
    }
    // For each first letter, the lengths of the names, as bits. That rules out nearly every other name.
    let outline =
        |name: &str| (usize::from(name.bytes().next().unwrap_or(0) & 31), 1u64 << (name.len() % 64));
    let mut lengths = [0; 32];
    names.iter().map(|name| outline(name)).for_each(|(letter, length)| lengths[letter] |= length);
    let is_wanted = |name: &str| {
        let (letter, length) = outline(name);
        lengths[letter] & length != 0 && names.contains(&name.to_ascii_lowercase())
    };
    let paths = snapshot.collect(snapshot.root(), &|dir, listing| {
        listing.iter().filter(|(name, _)| is_wanted(name)).map(|(name, _)| dir.path_of(name)).collect()
    });
    for path in paths {
        found.0.entry(file_name(&path).to_ascii_lowercase()).or_default().push(path);
    }
    found
}

/// The last names of the paths that came or went.
pub fn changed_names(delta: &Delta) -> FxHashSet<&str> {
    delta.comings_and_goings().map(|changed| file_name(&changed.path)).collect()
}

/// The way from the directory `dir` to `path`, both from the root.
pub fn relative(dir: &str, path: &str) -> String {
    let (from, to): (Vec<_>, Vec<_>) =
        (dir.split('/').filter(|name| !name.is_empty()).collect(), path.split('/').collect());
    let shared = from.iter().zip(&to).take_while(|(a, b)| a == b).count();
    let way = "../".repeat(from.len() - shared) + &to[shared..].join("/");
    let is_plain = way.starts_with(|c: char| c.is_ascii_alphanumeric() || "._".contains(c));
    if is_plain { way } else { format!("./{way}") }
}
