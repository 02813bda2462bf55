//! Whether git would ignore files that do not exist yet.

use crate::{Repository, git};

impl Repository {
    /// Those of `paths` that any of git's ignore files covers, this clone's and the user's included.
    pub fn ignored_among(&self, paths: &[&str]) -> Vec<String> {
        let Some(root) = self.workdir.as_ref().filter(|_| !paths.is_empty()).map(ToString::to_string) else {
            return Vec::new();
        };
        let args = ["-C", &root, "--work-tree", &root, "check-ignore", "--no-index", "--stdin", "-z"];
        let input: String = paths.iter().map(|path| format!("./{path}\0")).collect();
        // Git exits with 1 if it ignores none.
        let output = git::run(&self.git_dir, &args, &input).unwrap_or_default();
        output.split_terminator('\0').map(|path| path.trim_start_matches("./").into()).collect()
    }
}
