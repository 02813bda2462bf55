//! From the name of a revision or range to commit ids.
//!
//! gix reads the usual spellings. `git rev-parse` is asked about the rest: names in a reftable, reflogs,
//! searches and the rarer ranges. It also has the last word on a name that gix cannot find.

use gix::{ObjectId, revision::plumbing::Spec};

use crate::{Error, Repository, Result, git};

/// The commits that `tips` reach and `hidden` do not.
pub(crate) struct Range {
    pub tips: Vec<ObjectId>,
    pub hidden: Vec<ObjectId>,
}

impl Repository {
    pub(crate) fn range(&self, spelling: &str) -> Result<Range> {
        self.refuse_ambiguous_names(spelling)?;
        let repo = self.gix.to_thread_local();
        let is_usual = !self.has_reftable && !spelling.contains(['{', ':']);
        let range = match is_usual.then(|| repo.rev_parse(spelling).map(|spec| spec.detach())) {
            Some(Ok(Spec::Include(tip))) => Range { tips: vec![tip], hidden: Vec::new() },
            Some(Ok(Spec::Range { from, to })) => Range { tips: vec![to], hidden: vec![from] },
            _ => self.ask_git(spelling).map_err(|said| self.unknown(spelling, &said))?,
        };
        let commits = |ids: Vec<ObjectId>| -> Result<Vec<ObjectId>> {
            let commit = |id| Ok(self.objects.commit(id).map_err(|why| self.unknown(spelling, &why))?.0);
            ids.into_iter().map(commit).collect()
        };
        Ok(Range { tips: commits(range.tips)?, hidden: commits(range.hidden)? })
    }

    fn ask_git(&self, spelling: &str) -> Result<Range, String> {
        let lines = git::run(&self.git_dir, &["rev-parse", "--end-of-options", spelling, "--"], "")?;
        let ids = |sign: &str| {
            let ids = lines.lines().filter_map(|line| line.strip_prefix(sign));
            ids.filter_map(|id| ObjectId::from_hex(id.as_bytes()).ok()).collect()
        };
        Ok(Range { tips: ids(""), hidden: ids("^") })
    }

    /// Git takes a tag before a branch of the same name, so whoever can push a tag could choose the base.
    fn refuse_ambiguous_names(&self, spelling: &str) -> Result<()> {
        let names = spelling
            .split("..")
            .filter_map(|end| end.trim_start_matches(['.', '^']).split(['~', '^', ':']).next());
        for name in names.filter(|name| !matches!(*name, "" | "@" | "HEAD") && !name.contains("@{")) {
            let meanings = self.meanings(name);
            if meanings.iter().any(|(_, id)| *id != meanings[0].1) {
                let meanings: Vec<_> = meanings.into_iter().map(|(meaning, _)| meaning).collect();
                let meanings = meanings.join(" and ");
                return Err(Error(format!(
                    "`{name}` is ambiguous: it names {meanings}. Give the one you mean in full"
                )));
            }
        }
        Ok(())
    }

    /// Everything that a short name could stand for. A full name or id has one meaning, which git prefers.
    fn meanings(&self, name: &str) -> Vec<(String, ObjectId)> {
        let repo = self.gix.to_thread_local();
        if ObjectId::from_hex(name.as_bytes()).is_ok()
            || name.starts_with("refs/") && self.target(name).is_some()
        {
            return Vec::new();
        }
        let references = [
            ("reference", format!("refs/{name}")),
            ("tag", format!("refs/tags/{name}")),
            ("branch", format!("refs/heads/{name}")),
            ("remote branch", format!("refs/remotes/{name}")),
            ("remote branch", format!("refs/remotes/{name}/HEAD")),
        ];
        let described =
            |(kind, full): (&str, String)| Some((format!("the {kind} {full}"), self.target(&full)?));
        let mut meanings: Vec<_> = references.into_iter().filter_map(described).collect();
        // Git abbreviates to 7 digits or more. Fewer are a branch such as `1234` that matches by chance.
        if !meanings.is_empty()
            && name.len() >= 7
            && let Ok(prefix) = gix::hash::Prefix::from_hex(name)
            && let Ok(Some(Ok(id))) = repo.objects.lookup_prefix(prefix, None)
            && repo.find_commit(id).is_ok()
        {
            meanings.push((format!("the commit {id}"), id));
        }
        meanings
    }

    /// What the reference with this full name leads to, through any tags.
    fn target(&self, full_name: &str) -> Option<ObjectId> {
        if self.has_reftable {
            let args = ["show-ref", "--verify", "--dereference", "--", full_name];
            let lines = git::run(&self.git_dir, &args, "").ok()?;
            return ObjectId::from_hex(lines.lines().last()?.split(' ').next()?.as_bytes()).ok();
        }
        let repo = self.gix.to_thread_local();
        let mut found =
            repo.try_find_reference(full_name).ok()?.filter(|found| found.name().as_bstr() == full_name)?;
        Some(found.peel_to_id().ok()?.detach())
    }

    /// Whether HEAD names a branch that has no commit yet.
    pub fn is_unborn(&self) -> bool {
        if self.has_reftable {
            return git::run(&self.git_dir, &["symbolic-ref", "--quiet", "HEAD"], "").is_ok()
                && git::run(&self.git_dir, &["rev-parse", "--quiet", "--verify", "HEAD"], "").is_err();
        }
        self.gix.to_thread_local().head().is_ok_and(|head| head.is_unborn())
    }

    pub(crate) fn is_shallow(&self) -> bool {
        self.common_dir.join("shallow").exists()
    }

    /// `said` is what git had to say about it.
    pub(crate) fn unknown(&self, revision: &str, said: &str) -> Error {
        let is_plain = ["bad revision", "unknown revision"].iter().any(|words| said.contains(words));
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
}
