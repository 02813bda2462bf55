//! Commits: by name, along a range, and those that the index is about to be merged onto.

use std::{cmp::Reverse, collections::BTreeMap, ffi::OsString};

use rustc_hash::FxHashSet;

use crate::{Repository, convert, git, objects::padded, prelude::*, revision::Range};

#[derive(Clone, Debug)]
pub struct Commit {
    pub id: String,
    pub(crate) tree: ObjectId,
    /// None where a shallow clone ends.
    pub parents: Vec<String>,
    /// The committer's date, in seconds since 1970.
    pub time: i64,
    pub subject: String,
}

fn unreadable(error: gix::Error) -> Error {
    Error(format!("cannot read the history: {}", describe(&error)))
}

pub(crate) fn parse_id(hex: &str) -> Result<gix::ObjectId> {
    gix::ObjectId::from_hex(hex.as_bytes()).map_err(|_| Error(format!("`{hex}` is no commit id")))
}

impl Repository {
    fn is_shallow_end(&self, id: &str) -> bool {
        let read = || std::fs::read_to_string(self.common_dir.join("shallow")).unwrap_or_default();
        self.shallow_ends.get_or_init(|| read().lines().map(String::from).collect()).contains(id)
    }

    pub(crate) fn read(&self, id: gix::ObjectId) -> Result<Commit> {
        let (id, bytes) = self.objects.commit(id).map_err(Error)?;
        let commit = gix::objs::CommitRef::from_bytes(&bytes, self.objects.hash)
            .map_err(|error| Error(format!("the commit {id} is corrupt: {error}")))?;
        let (id, subject) = (id.to_string(), commit.message_summary());
        let recoded = commit.encoding.and_then(|encoding| convert::to_utf8(&subject, encoding));
        let parents = commit.parents().filter(|_| !self.is_shallow_end(&id));
        Ok(Commit {
            tree: padded(&commit.tree()),
            parents: parents.map(|id| id.to_string()).collect(),
            time: commit.committer().map_or(0, |committer| committer.seconds()),
            subject: String::from_utf8_lossy(recoded.as_deref().unwrap_or(&subject)).into_owned(),
            id,
        })
    }

    /// gix's searches pass the ends of a shallow clone, and miss the stores that the environment names.
    fn needs_git_to_search(&self) -> bool {
        self.is_shallow() || self.objects.has_further_stores()
    }

    fn members(&self, Range { tips, hidden }: &Range) -> Result<FxHashSet<gix::ObjectId>> {
        if self.needs_git_to_search() {
            let ends =
                tips.iter().map(|id| format!("{id}\n")).chain(hidden.iter().map(|id| format!("^{id}\n")));
            let ids = git::run(&self.git_dir, &["rev-list", "--stdin"], &ends.collect::<String>());
            return ids.map_err(Error)?.lines().map(parse_id).collect();
        }
        let repo = self.gix.to_thread_local();
        let walk = repo.rev_walk(tips.clone()).with_hidden(hidden.clone()).all().map_err(unreadable)?;
        walk.map(|found| Ok(found.map_err(unreadable)?.id)).collect()
    }

    fn merge_base_ids(&self, base: &str, head: &str) -> Result<Vec<gix::ObjectId>> {
        if self.needs_git_to_search() {
            return match git::run(&self.git_dir, &["merge-base", "--all", base, head], "") {
                Err(said) if said.is_empty() => Ok(Vec::new()),
                ids => ids.map_err(Error)?.lines().map(parse_id).collect(),
            };
        }
        let repo = self.gix.to_thread_local();
        let ids = repo.merge_bases_many(parse_id(base)?, &[parse_id(head)?]).map_err(unreadable)?;
        Ok(ids.into_iter().map(gix::Id::detach).collect())
    }

    /// Whether a shallow clone ends at this commit, so that its parents are unknown.
    pub fn is_cut_off_at(&self, commit: &Commit) -> bool {
        self.is_shallow_end(&commit.id)
    }

    pub fn commit(&self, revision: &str) -> Result<Commit> {
        match self.range(revision)? {
            Range { tips, hidden } if tips.len() == 1 && hidden.is_empty() => self.read(tips[0]),
            _ => Err(self.unknown(revision, "it is not a single commit")),
        }
    }

    /// The parents that a commit made now would have: none, HEAD, or HEAD and what is being merged.
    pub fn pending_parents(&self) -> Result<Vec<Commit>> {
        if self.is_unborn() {
            return Ok(Vec::new());
        }
        // A clean merge runs its hook before it writes that file, but names each commit in a variable.
        let named =
            |(name, _): (OsString, _)| Some(format!("{}\n", name.to_str()?.strip_prefix("GITHEAD_")?));
        let merged = std::fs::read_to_string(self.git_dir.join("MERGE_HEAD"))
            .unwrap_or_else(|_| std::env::vars_os().filter_map(named).collect());
        let parents = ["HEAD"].into_iter().chain(merged.lines()).map(|name| self.commit(name));
        parents.collect::<Result<_>>().map_err(|error| Error(format!("cannot read HEAD: {error}")))
    }

    /// The commits of a range along first parents, newest first.
    pub fn first_parents(&self, range: &str, limit: Option<usize>) -> Result<Vec<Commit>> {
        let range = self.range(range)?;
        let members = (!range.hidden.is_empty()).then(|| self.members(&range)).transpose()?;
        let is_member = |id: &gix::ObjectId| members.as_ref().is_none_or(|members| members.contains(id));
        self.by_date(range.tips, 1, is_member).take(limit.unwrap_or(usize::MAX)).collect()
    }

    /// `head` and all the commits before it, newest first.
    pub(crate) fn ancestry(&self, head: &Commit) -> Result<impl Iterator<Item = Result<Commit>>> {
        Ok(self.by_date(vec![parse_id(&head.id)?], usize::MAX, |_| true))
    }

    /// Walks from `unread` through so many `parents` of each commit, always to the newest that is in reach.
    fn by_date(
        &self,
        mut unread: Vec<gix::ObjectId>,
        parents: usize,
        is_member: impl Fn(&gix::ObjectId) -> bool,
    ) -> impl Iterator<Item = Result<Commit>> {
        let (mut seen, mut in_reach) = (FxHashSet::default(), BTreeMap::new());
        let mut next = move || {
            for id in unread.drain(..) {
                if is_member(&id) && seen.insert(id) {
                    let commit = self.read(id)?;
                    in_reach.insert((Reverse(commit.time), seen.len()), commit);
                }
            }
            let Some((_, commit)) = in_reach.pop_first() else { return Ok(None) };
            unread = commit.parents.iter().take(parents).map(|id| parse_id(id)).collect::<Result<_>>()?;
            Ok(Some(commit))
        };
        std::iter::from_fn(move || next().transpose())
    }

    /// The commits that `head` has and `base` lacks, each after its parents.
    pub fn commits_between(&self, base: &Commit, head: &Commit) -> Result<Vec<Commit>> {
        let range = Range { tips: vec![parse_id(&head.id)?], hidden: vec![parse_id(&base.id)?] };
        let mut unvisited = self.members(&range)?;
        let mut waiting = Vec::from_iter(unvisited.remove(&range.tips[0]).then(|| head.clone()));
        let mut commits = Vec::new();
        while let Some(commit) = waiting.last() {
            let mut parents = commit.parents.iter().filter_map(|parent| parse_id(parent).ok());
            match parents.find(|parent| unvisited.remove(parent)) {
                Some(parent) => waiting.push(self.read(parent)?),
                None => commits.extend(waiting.pop()),
            }
        }
        Ok(commits)
    }

    /// Where `head` forked from `base`. There are several after merges in both directions.
    pub fn merge_bases(&self, base: &Commit, head: &Commit) -> Result<Vec<Commit>> {
        let ids = self.merge_base_ids(&base.id, &head.id)?;
        let (base, head) = (&base.id[..12], &head.id[..12]);
        match ids.is_empty() {
            true if self.is_shallow() => Err(Error(format!(
                "this shallow clone lacks the merge base of {base} and {head}. Run `git fetch --unshallow`, \
                 or check out with `fetch-depth: 0`"
            ))),
            true => Err(Error(format!("{base} and {head} have no history in common"))),
            false => ids.into_iter().map(|id| self.read(id)).collect(),
        }
    }
}
