//! What `.gitattributes` files say about a path.

use gix_attributes::{
    Search, State,
    glob::pattern::Case,
    search::{MetadataCollection, Outcome},
};

use super::child_path;
use crate::prelude::*;

pub const ATTRIBUTES_FILE: &str = ".gitattributes";
/// The one macro that git defines itself.
const BUILT_IN: &[u8] = b"[attr]binary -diff -merge -text\n";

/// The attribute files of one tree. Each is read when a path below it is first asked about.
pub struct Attributes {
    case: Case,
    /// The user's own file, which all others override.
    user: Search,
    /// The clone's `info/attributes`, which overrides all others.
    local: Search,
    known: Mutex<Known>,
}

struct Known {
    names_and_macros: MetadataCollection,
    by_dir: FxHashMap<String, Search>,
}

impl Default for Attributes {
    fn default() -> Self {
        Self::new(b"", b"", false)
    }
}

fn parse(text: &[u8], names_and_macros: &mut MetadataCollection, allows_macros: bool) -> Search {
    let mut search = Search::default();
    // Only a root, which is not given, can make this fail.
    let _ = search.add_patterns_buffer(text, ATTRIBUTES_FILE.into(), None, names_and_macros, allows_macros);
    search
}

impl Attributes {
    /// `user` and `local` are the texts of the two files that lie outside the tree.
    pub fn new(user: &[u8], local: &[u8], ignores_case: bool) -> Self {
        let mut names_and_macros = MetadataCollection::default();
        Self {
            case: if ignores_case { Case::Fold } else { Case::Sensitive },
            user: parse(&[BUILT_IN, user].concat(), &mut names_and_macros, true),
            local: parse(local, &mut names_and_macros, true),
            known: Mutex::new(Known { names_and_macros, by_dir: FxHashMap::default() }),
        }
    }

    /// The state of each of `names` for the file at `path`. `read` gives the attribute file at a path.
    pub fn of<const N: usize>(
        &self,
        path: &str,
        names: [&str; N],
        read: impl Fn(&str) -> Option<Vec<u8>>,
    ) -> [State; N] {
        let Known { names_and_macros, by_dir } = &mut *lock(&self.known);
        for dir in path::ancestors(path) {
            if !by_dir.contains_key(dir) {
                let text = read(&child_path(dir, ATTRIBUTES_FILE));
                let search = text.map(|text| parse(&text, names_and_macros, dir.is_empty()));
                by_dir.insert(dir.into(), search.unwrap_or_default());
            }
        }
        let mut outcome = Outcome::default();
        outcome.initialize_with_selection(names_and_macros, names);
        let in_tree =
            path::ancestors(path).map(|dir| (&by_dir[dir], path[dir.len()..].trim_start_matches('/')));
        for (search, path) in [(&self.local, path)].into_iter().chain(in_tree).chain([(&self.user, path)]) {
            if !outcome.is_done() {
                search.pattern_matching_relative_path(path.into(), self.case, Some(false), &mut outcome);
            }
        }
        let mut states = outcome.iter_selected().map(|found| found.assignment.state.to_owned());
        names.map(|_| states.next().unwrap_or(State::Unspecified))
    }
}

impl Snapshot {
    /// Whether the snapshot's own attribute files send a file through a filter program, such as LFS or
    /// git-crypt. What git stores is then not the text that the client loads.
    pub fn is_filtered(&self, path: &str) -> bool {
        // Most paths have no attribute file on their way.
        path::ancestors(path).any(|dir| self.node(&child_path(dir, ATTRIBUTES_FILE)).is_some())
            && matches!(self.attributes.of(path, ["filter"], |file| self.git_file(file)), [State::Value(_)])
    }
}
