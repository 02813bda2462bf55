//! The repositories that the benchmark runs on, generated on first use and kept for the next.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use ctxgate_testkit::monorepo::{self, Checkout, ROOT_IMPORTS, Shape};
use ctxgate_testkit::process::{hermetic, stdout};

/// Raise it when the generator changes, so that kept repositories are made again.
const EDITION: u32 = 2;
const WORKTREES: usize = 20;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Large,
    /// As large, with more to read and to match.
    Dense,
    Tenth,
    /// The large one with ten times the rules.
    ManyRules,
    OnDisk,
    Worktrees,
}

impl Kind {
    fn name(self) -> &'static str {
        match self {
            Self::Large => "large",
            Self::Dense => "dense",
            Self::Tenth => "tenth",
            Self::ManyRules => "many-rules",
            Self::OnDisk => "on-disk",
            Self::Worktrees => "worktrees",
        }
    }

    fn shape(self) -> Shape {
        let regular = Shape { is_dense: false, ..Shape::LARGE };
        match self {
            Self::Large => regular,
            Self::Dense => Shape::LARGE,
            Self::ManyRules => Shape { rules: regular.rules * 10, ..regular },
            Self::Tenth => regular.scaled(10),
            Self::OnDisk => Shape::LARGE.scaled(5),
            Self::Worktrees => Shape::LARGE.scaled(20),
        }
    }
}

/// A staged change. Each has an index file of its own, so that measuring never alters a fixture.
#[derive(Clone, Copy)]
pub enum Staged {
    CodeAdded,
    RootImportEdited,
    InstructionsAdded,
}

pub struct Fixture {
    dir: PathBuf,
    pub shape: Shape,
}

impl Fixture {
    pub fn get(kind: Kind, store: &Path) -> Result<Self> {
        let fixture = Self { dir: store.join(kind.name()), shape: kind.shape() };
        // Written last, so that an interrupted run is not taken for a finished one.
        let (stamp, description) = (fixture.dir.join("complete"), format!("{EDITION} {:?}\n", fixture.shape));
        if fs::read_to_string(&stamp).is_ok_and(|found| found == description) {
            return Ok(fixture);
        }
        eprintln!("generating {}", fixture.dir.display());
        fixture.generate(kind).with_context(|| format!("cannot generate {}", fixture.dir.display()))?;
        fs::write(stamp, description)?;
        Ok(fixture)
    }

    pub fn repo(&self) -> PathBuf {
        self.dir.join("repo")
    }

    pub fn home(&self) -> PathBuf {
        self.dir.join("home")
    }

    pub fn index(&self, staged: Staged) -> PathBuf {
        self.dir.join(match staged {
            Staged::CodeAdded => "index-code-added",
            Staged::RootImportEdited => "index-root-import-edited",
            Staged::InstructionsAdded => "index-instructions-added",
        })
    }

    /// The main worktree, then the linked ones.
    pub fn worktrees(&self) -> Vec<PathBuf> {
        let linked = (1..WORKTREES).map(|number| self.dir.join(format!("worktree-{number:02}")));
        [self.repo()].into_iter().chain(linked).collect()
    }

    fn generate(&self, kind: Kind) -> Result<()> {
        if self.dir.exists() {
            fs::remove_dir_all(&self.dir)?;
        }
        fs::create_dir_all(self.home())?;
        let on_disk = matches!(kind, Kind::OnDisk | Kind::Worktrees);
        monorepo::generate(
            &self.shape,
            &self.repo(),
            if on_disk { Checkout::Full } else { Checkout::IndexOnly },
        );
        match kind {
            Kind::Large | Kind::Dense | Kind::Tenth | Kind::ManyRules => self.stage_changes(),
            Kind::OnDisk => self.edit_a_package(),
            Kind::Worktrees => self.add_worktrees(),
        }
    }

    fn git(&self) -> std::process::Command {
        hermetic("git", &self.repo(), &self.home())
    }

    fn stage_changes(&self) -> Result<()> {
        let newest = stdout(self.git().args(["diff", "--name-only", "--diff-filter=A", "HEAD~", "HEAD"]));
        let (directory, _) = newest.rsplit_once('/').context("the last commit added no nested file")?;
        self.stage(Staged::CodeAdded, &format!("{directory}/added.ts"), "export const added = true;\n")?;
        self.stage(
            Staged::InstructionsAdded,
            &format!("{directory}/added/CLAUDE.md"),
            "Keep the fixtures small.\n",
        )?;

        let import = ROOT_IMPORTS[ROOT_IMPORTS.len() - 1];
        let text = stdout(self.git().args(["show", &format!("HEAD:{import}")]));
        let edited =
            format!("{text}\n- Run the slow tests of a package before you change its public types.\n");
        self.stage(Staged::RootImportEdited, import, &edited)
    }

    /// Leaves one instruction file edited on disk.
    fn edit_a_package(&self) -> Result<()> {
        let files = stdout(self.git().args(["ls-files", "*/CLAUDE.md"]));
        let file = self.repo().join(files.lines().last().context("no package has instructions")?);
        Ok(fs::write(&file, fs::read_to_string(&file)? + "- Keep the fixtures small.\n")?)
    }

    /// Leaves the index as `git add` would: the cache tree is valid except above `path`.
    fn stage(&self, staged: Staged, path: &str, text: &str) -> Result<()> {
        let scratch = self.dir.join("blob");
        fs::write(&scratch, text)?;
        let id = stdout(self.git().args(["hash-object", "-w"]).arg(&scratch));
        fs::remove_file(scratch)?;
        fs::copy(self.repo().join(".git/index"), self.index(staged))?;
        let args = ["update-index", "--add", "--cacheinfo", &format!("100644,{id},{path}")];
        stdout(self.git().env("GIT_INDEX_FILE", self.index(staged)).args(args));
        Ok(())
    }

    /// Each is on a branch of its own at another commit, and some have edits and local files.
    fn add_worktrees(&self) -> Result<()> {
        fs::create_dir_all(self.repo().join(".git/info"))?;
        fs::write(self.repo().join(".git/info/exclude"), "CLAUDE.local.md\n")?;
        for (number, dir) in self.worktrees().iter().enumerate().skip(1) {
            let (branch, start) = (format!("task-{number}"), format!("HEAD~{}", number * 2));
            stdout(self.git().args(["worktree", "add", "--quiet", "-b", &branch]).arg(dir).arg(start));
            if number % 4 == 0 {
                fs::write(
                    dir.join("CLAUDE.local.md"),
                    format!("The dev server is on port 30{number:02}.\n"),
                )?;
            }
            if number % 5 == 0 {
                let file = dir.join(ROOT_IMPORTS[0]);
                fs::write(
                    &file,
                    fs::read_to_string(&file)? + &format!("- Mention {branch} in the changelog.\n"),
                )?;
            }
        }
        Ok(())
    }
}
