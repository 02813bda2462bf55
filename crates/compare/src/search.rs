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
    let outline = |name: &str| (name.len(), name.bytes().next().map(|byte| byte.to_ascii_lowercase()));
    let outlines: FxHashSet<_> = names.iter().map(|name| outline(name)).collect();
    let is_wanted =
        |name: &str| outlines.contains(&outline(name)) && names.contains(&name.to_ascii_lowercase());
    let paths = snapshot.collect(snapshot.root(), &|dir, listing| {
        listing.iter().filter(|(name, _)| is_wanted(name)).map(|(name, _)| dir.path_of(name)).collect()
    });
    paths
        .into_iter()
        .for_each(|path| found.0.entry(file_name(&path).to_ascii_lowercase()).or_default().push(path));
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
    if way.starts_with(|c: char| c.is_ascii_alphanumeric() || "._".contains(c)) {
        way
    } else {
        format!("./{way}")
    }
}
