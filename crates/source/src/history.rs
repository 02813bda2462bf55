//! Commits: by name, along a range, and those that the index is about to be merged onto.

use ctxgate_context::snapshot::ObjectId;

use crate::{Error, Repository, Result, git, objects::padded};

#[derive(Clone, Debug)]
pub struct Commit {
    pub id: String,
    pub(crate) tree: ObjectId,
    pub parents: Vec<String>,
    /// The committer's date, in seconds since 1970.
    pub time: i64,
    pub subject: String,
}

fn parse(line: &str) -> Option<Commit> {
    let mut fields = line.splitn(5, '\0');
    Some(Commit {
        id: fields.next()?.into(),
        tree: padded(&gix::ObjectId::from_hex(fields.next()?.as_bytes()).ok()?),
        parents: fields.next()?.split_whitespace().map(Into::into).collect(),
        time: fields.next()?.parse().unwrap_or_default(),
        subject: fields.next()?.into(),
    })
}

impl Repository {
    pub(crate) fn rev_list(
        &self,
        options: &[&str],
        revisions: &[&str],
    ) -> std::result::Result<Vec<Commit>, String> {
        let format = ["rev-list", "--encoding=UTF-8", "--format=%H%x00%T%x00%P%x00%ct%x00%s"];
        let args = [&format, options, &["--end-of-options"], revisions, &["--"]].concat();
        Ok(git::run(&self.git_dir, &args, "")?.split('\n').filter_map(parse).collect())
    }

    fn is_shallow(&self) -> bool {
        self.common_dir.join("shallow").exists()
    }

    /// Whether a shallow clone ends at this commit, so that its parents are unknown.
    pub fn is_cut_off_at(&self, commit: &Commit) -> bool {
        commit.parents.is_empty() && {
            let ends = std::fs::read_to_string(self.common_dir.join("shallow")).unwrap_or_default();
            ends.lines().any(|id| id == commit.id)
        }
    }

    fn unknown(&self, revision: &str, said: &str) -> Error {
        let is_plain = ["bad revision", "Needed a single revision", "unknown revision"]
            .iter()
            .any(|words| said.contains(words));
        let detail = if is_plain || said.is_empty() {
            String::new()
        } else {
            format!(" ({})", said.trim_start_matches("fatal: "))
        };
        let cure = if self.is_shallow() {
            ". This is a shallow clone: `git fetch --unshallow origin '+refs/heads/*:refs/remotes/origin/*'` gets the rest"
        } else {
            ""
        };
        Error(format!("unknown revision `{revision}`{detail}{cure}"))
    }

    pub fn commit(&self, revision: &str) -> Result<Commit> {
        let id = git::run(&self.git_dir, &["rev-parse", "--verify", "--end-of-options", revision], "");
        let found = id.and_then(|id| self.rev_list(&["--no-walk"], &[&format!("{id}^{{commit}}")]));
        found.map_err(|said| self.unknown(revision, &said))?.pop().ok_or_else(|| self.unknown(revision, ""))
    }

    /// The parents that a commit made now would have: none, HEAD, or HEAD and what is being merged.
    pub fn pending_parents(&self) -> Result<Vec<Commit>> {
        let merged = std::fs::read_to_string(self.git_dir.join("MERGE_HEAD")).unwrap_or_default();
        let names: Vec<&str> = ["HEAD"].into_iter().chain(merged.lines()).collect();
        match self.rev_list(&["--no-walk=unsorted"], &names) {
            Err(_) if self.is_unborn() => Ok(Vec::new()),
            found => found.map_err(|said| Error(format!("cannot read HEAD: {said}"))),
        }
    }

    /// Whether HEAD names a branch that has no commit yet.
    pub fn is_unborn(&self) -> bool {
        git::run(&self.git_dir, &["symbolic-ref", "--quiet", "HEAD"], "").is_ok()
            && git::run(&self.git_dir, &["rev-parse", "--quiet", "--verify", "HEAD"], "").is_err()
    }

    /// The commits of a range along first parents, newest first.
    pub fn first_parents(&self, range: &str, limit: Option<usize>) -> Result<Vec<Commit>> {
        let limit = format!("--max-count={}", limit.map_or(-1, |limit| limit.min(i32::MAX as usize) as i64));
        self.rev_list(&["--first-parent", &limit], &[range]).map_err(|said| self.unknown(range, &said))
    }

    /// The commits that `head` has and `base` lacks, each after its parents.
    pub fn commits_between(&self, base: &Commit, head: &Commit) -> Result<Vec<Commit>> {
        self.rev_list(&["--topo-order", "--reverse"], &[&head.id, &format!("^{}", base.id)]).map_err(Error)
    }

    /// Where `head` forked from `base`. There are several after merges in both directions.
    pub fn merge_bases(&self, base: &Commit, head: &Commit) -> Result<Vec<Commit>> {
        let ids = git::run(&self.git_dir, &["merge-base", "--all", &base.id, &head.id], "").map_err(|said| {
            let (base, head) = (&base.id[..12], &head.id[..12]);
            Error(match said.as_str() {
                "" if self.is_shallow() => format!(
                    "this shallow clone lacks the merge base of {base} and {head}. Run `git fetch --unshallow`, \
                     or check out with `fetch-depth: 0`"
                ),
                "" => format!("{base} and {head} have no history in common"),
                _ => said,
            })
        })?;
        self.rev_list(&["--no-walk=unsorted"], &ids.lines().collect::<Vec<_>>()).map_err(Error)
    }
}
