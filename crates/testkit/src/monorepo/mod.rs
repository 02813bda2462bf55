//! Generates a monorepo of a given size, with history, for benchmarks and tests at scale.
//!
//! The generator is seeded: one shape always gives the same commits.

mod history;
mod prose;
mod regular;
mod tree;
mod words;

use std::io::{BufWriter, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use fastrand::Rng;

use crate::{disk, process};

/// The files that the root `CLAUDE.md` loads, each imported by the one before it.
pub const ROOT_IMPORTS: [&str; 3] = ["docs/conventions.md", "docs/architecture.md", "docs/testing.md"];

const SEED: u64 = 0x6374_7867;

/// The size of a repository at its last commit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    /// All files, those counted below included.
    pub files: usize,
    /// All directories but the root.
    pub directories: usize,
    /// `CLAUDE.md` files, of 40 statements each.
    pub instruction_files: usize,
    /// Scoped rules in the root's `.claude/rules`.
    pub rules: usize,
    /// Commits after the one that imports the tree. Each adds a file and edits three, and one in twenty
    /// also rewrites a section of instructions.
    pub commits: usize,
    /// A dense repository is deeper and uneven, its instructions are half as long again and name paths and
    /// commands, and one rule in five matches at any depth. In a regular one, one in twenty does.
    pub is_dense: bool,
}

impl Shape {
    pub const LARGE: Self = Self {
        files: 500_000,
        directories: 50_000,
        instruction_files: 2_000,
        rules: 200,
        commits: 1_000,
        is_dense: true,
    };

    /// This shape with every number divided.
    pub const fn scaled(self, divisor: usize) -> Self {
        Self {
            files: self.files.div_ceil(divisor),
            directories: self.directories.div_ceil(divisor),
            instruction_files: self.instruction_files.div_ceil(divisor),
            rules: self.rules.div_ceil(divisor),
            commits: self.commits.div_ceil(divisor),
            ..self
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Checkout {
    /// The index matches `HEAD`, but no file is written.
    IndexOnly,
    Full,
}

/// Makes `dir` a repository of `shape`, on the branch `main`. `dir` must be empty or absent.
///
/// A shape that is too small to hold its own instruction files and packages comes out larger.
pub fn generate(shape: &Shape, dir: &Path, checkout: Checkout) {
    disk::make_dir(dir);
    let git = |args: &[&str]| {
        let mut command = process::hermetic("git", dir, &dir.join("no-home"));
        command.args(args);
        command
    };
    process::stdout(&mut git(&["init", "--quiet", "--initial-branch=main"]));
    import(shape, git(&["fast-import", "--quiet", "--done"]));
    // fast-import writes objects as they arrive. A clone has them ordered and deltified for reading.
    process::stdout(&mut git(&["repack", "-a", "-d", "-f", "--quiet"]));
    process::stdout(&mut git(&["pack-refs", "--all"]));
    // Reading a single tree also fills the index's cache tree, as a clone or a commit does.
    process::stdout(&mut match checkout {
        Checkout::IndexOnly => git(&["read-tree", "HEAD"]),
        Checkout::Full => git(&["read-tree", "--reset", "-u", "HEAD"]),
    });
}

fn import(shape: &Shape, mut fast_import: Command) {
    let mut child = fast_import.stdin(Stdio::piped()).spawn().expect("git is installed");
    let mut stream = BufWriter::new(child.stdin.take().expect("stdin is piped"));
    let write = if shape.is_dense { history::write } else { regular::write };
    write(shape, &mut Rng::with_seed(SEED), &mut stream)
        .and_then(|()| stream.flush())
        .expect("git fast-import reads the whole stream");
    drop(stream);
    assert!(child.wait().expect("git was started").success(), "git fast-import failed");
}

/// An index below `len`. Drawn as `u32`, since `usize` gives other numbers on a 32-bit machine.
fn below(rng: &mut Rng, len: usize) -> usize {
    rng.u32(..u32::try_from(len).expect("a shape's numbers fit in 32 bits")) as usize
}

fn pick<'a, T>(rng: &mut Rng, items: &'a [T]) -> &'a T {
    &items[below(rng, items.len())]
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;
    use crate::Repo;

    const SMALL: Shape = Shape {
        files: 3_000,
        directories: 300,
        instruction_files: 30,
        rules: 8,
        commits: 40,
        is_dense: true,
    };

    fn generated(shape: &Shape, checkout: Checkout) -> Repo {
        let repo = Repo::without_git();
        generate(shape, repo.root(), checkout);
        repo
    }

    #[test]
    fn the_repository_has_the_shape_asked_for() {
        let repo = generated(&SMALL, Checkout::Full);
        let count = |args: &[&str]| repo.git(args).lines().count();

        assert_eq!(count(&["ls-files"]), SMALL.files);
        assert_eq!(count(&["ls-tree", "-r", "-d", "HEAD"]), SMALL.directories);
        assert_eq!(count(&["ls-files", "*CLAUDE.md"]), SMALL.instruction_files);
        assert_eq!(count(&["ls-files", ".claude/rules"]), SMALL.rules);
        assert_eq!(count(&["rev-list", "HEAD"]), SMALL.commits + 1);
        assert_eq!(count(&["log", "--format=%h", "--diff-filter=A"]), SMALL.commits + 1);
        assert_eq!(count(&["log", "--format=%h", "--diff-filter=M"]), SMALL.commits);
        assert_eq!(count(&["log", "--format=%h", "--diff-filter=M", "--", "*.md"]), SMALL.commits / 20);
        assert_eq!(repo.git(&["status", "--porcelain"]), "");
    }

    #[test]
    fn a_regular_repository_has_whole_packages() {
        let repo = generated(&Shape { is_dense: false, ..SMALL }, Checkout::IndexOnly);
        let count = |args: &[&str]| repo.git(args).lines().count();
        assert_eq!(count(&["ls-files", "group*", ":!*.md", ":!*added*"]), SMALL.files);
        assert_eq!(count(&["ls-files", ".claude/rules"]), SMALL.rules);
        assert_eq!(count(&["rev-list", "HEAD"]), SMALL.commits + 1);
    }

    #[test]
    fn no_statement_stands_twice_at_first() {
        let repo = generated(&Shape { commits: 0, ..SMALL }, Checkout::IndexOnly);
        let statements = repo.git(&["grep", "--cached", "-h", "^- ", "--", "*CLAUDE.md"]);
        assert_eq!(statements.lines().count(), SMALL.instruction_files * 40);
        assert_eq!(statements.lines().collect::<HashSet<_>>().len(), SMALL.instruction_files * 40);
    }

    #[test]
    fn one_shape_gives_one_history_however_small() {
        let head = |checkout| generated(&Shape::LARGE.scaled(100_000), checkout).git(&["rev-parse", "HEAD"]);
        assert_eq!(head(Checkout::IndexOnly), head(Checkout::Full));
    }
}
