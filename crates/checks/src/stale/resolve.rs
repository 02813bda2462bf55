//! What a path in a text stands for.

use ctxgate_compare::search::Namesakes;
use ctxgate_context::{home, snapshot::Kind};

use super::texts::Text;
use crate::{
    prelude::*,
    text::mentions::{self, Markup, Mentions, PathMention},
};

/// A path in a text, with the places that it may mean.
pub(super) struct Named<'a> {
    pub text: Text<'a>,
    pub mention: &'a PathMention,
    /// The directories that it may be relative to, likeliest first.
    pub bases: Vec<&'a str>,
}

impl<'a> Named<'a> {
    /// `None` unless the path may be about this repository, and leads nowhere in it.
    pub fn if_missing(side: &Side, text: Text<'a>, mention: &'a PathMention) -> Option<Self> {
        let is_link = mention.markup == Markup::Link;
        let is_beside = || side.world.resolve(&text.real.parent().join(&mention.path)) != Resolved::Missing;
        let mut bases = match (side.inside(text.real), text.scope) {
            _ if mention.markup == Markup::AtSign && text.id.is_some() => return None,
            // The links of memory lead to its topic files, and the rest of it is about this repository.
            (_, Scope::Memory) if is_link => return None,
            (_, Scope::Memory) => vec![""],
            // The user's files serve every repository, so only a link in them can be held to anything.
            (None, Scope::User) if is_link && !is_beside() => vec![""],
            (None, _) => return None,
            (Some(path), _) if is_link => vec![parent(path), home(path), ""],
            (Some(path), _) => std::iter::once(home(path)).chain(ancestors(path)).collect(),
        };
        bases.dedup();
        // One that leaves the repository is taken to exist.
        join(bases[0], &mention.path).or_else(|| join(parent(side.inside(text.real)?), &mention.path))?;
        let named = Self { text, mention, bases };
        let snapshot = side.world.snapshot();
        let exists = named.readings(snapshot).any(|(_, path)| may_exist(snapshot, &path));
        (!exists).then_some(named)
    }

    pub fn name(&self) -> &'a str {
        file_name(&self.mention.path)
    }

    /// Whether it is a file's name without a directory.
    pub fn is_bare(&self) -> bool {
        !self.mention.path.contains('/')
            && !self.mention.is_dir
            && !matches!(self.mention.markup, Markup::Link | Markup::Tree { .. })
    }

    /// Each base, with the path that the mention has from there.
    pub fn readings(&self, snapshot: &Snapshot) -> impl Iterator<Item = (&'a str, String)> {
        let path = &*self.mention.path;
        let is_dir = |top: &str| {
            self.bases.iter().any(|base| join(base, top).is_some_and(|top| snapshot.dir(&top).is_some()))
        };
        // The top of a drawing may be the name of the checkout, or of the directory that the text is for.
        let below_top = match self.mention.markup {
            Markup::Tree { top: Some(top) } if !is_dir(&path[..top]) => path.get(top + 1..),
            _ => None,
        };
        let forms = std::iter::once(path).chain(below_top);
        forms.flat_map(|path| self.bases.iter().filter_map(move |base| Some((*base, join(base, path)?))))
    }

    /// Whether the mention may be short for `path`, by whole names at its end.
    fn is_short_for(&self, path: &str) -> bool {
        let own = &*self.mention.path;
        self.mention.markup != Markup::Link
            && (own.contains('/')
                || self.mention.is_dir
                    && self.mention.markup == Markup::Code
                    && is_under(path, self.bases[0]))
            && path.strip_suffix(own).is_some_and(|rest| rest.ends_with('/'))
    }

    /// Whether it is fine after all: git ignores such a path, or another still ends like it.
    pub fn is_accounted_for(&self, side: &Side, namesakes: &Namesakes) -> bool {
        let own = self.mention.path.trim_start_matches("../").trim_start_matches("./");
        let is_short = |path: &String| {
            self.mention.markup != Markup::Link
                && !self.is_bare()
                && (path == own || path.ends_with(&format!("/{own}")))
        };
        // A directory lives on if its files are ignored.
        let is_ignored = |path: &str| {
            side.ignored.contains(path) || self.mention.is_dir && side.ignored.takes_some_in(path)
        };
        namesakes.get(self.name()).iter().any(is_short)
            || self.readings(side.world.snapshot()).any(|(_, path)| is_ignored(&path))
    }

    /// False for a reading that leaves out the top of a drawing, unless another of its entries can be read so too.
    fn fits_drawing(&self, snapshot: &Snapshot, base: &str, path: &str) -> bool {
        let own = self.mention;
        let Markup::Tree { top: Some(top) } = own.markup else { return true };
        let is_there = |other: &PathMention| {
            let below_top = other.path.strip_prefix(&own.path[..top]).and_then(|rest| rest.strip_prefix('/'));
            let exists = |rest| join(base, rest).is_some_and(|path| snapshot.node(&path).is_some());
            other.markup == own.markup && other.path != own.path && below_top.is_some_and(exists)
        };
        path.ends_with(&*own.path) || mentions::of(self.text.document).paths.iter().any(is_there)
    }

    /// What it stood for in an older snapshot: a base, and the path there. `others` are the paths with its
    /// name that this snapshot has and today's lacks.
    pub fn former<'p>(
        &self,
        older: &Snapshot,
        mut others: impl Iterator<Item = &'p str>,
    ) -> Option<(&'a str, String)> {
        let is_there = |(base, path): &(&str, String)| match older.node(path).map(|node| node.kind()) {
            // A bare name in a package's text is seldom about a directory further up.
            Some(kind) if self.is_bare() => {
                kind != Kind::Dir && (base.is_empty() || self.bases[..2.min(self.bases.len())].contains(base))
            }
            Some(kind) => kind != Kind::File || !self.mention.is_dir,
            None => false,
        };
        let direct =
            self.readings(older).filter(is_there).find(|(base, path)| self.fits_drawing(older, base, path));
        // Where its first directory is beside the text, it is not about another package's.
        let first = self.mention.path.split('/').next().and_then(|name| join(self.bases[0], name));
        let is_local = first.is_some_and(|dir| older.dir(&dir).is_some());
        let may_mean = |path: &&str| self.is_short_for(path) && (!is_local || is_under(path, self.bases[0]));
        direct.or_else(|| others.find(may_mean).map(|path| ("", path.into())))
    }
}

pub(super) type Texts<'a> = [(Text<'a>, Arc<Mentions>)];

pub(super) fn path_mentions<'a>(texts: &'a Texts) -> impl Iterator<Item = (Text<'a>, &'a PathMention)> {
    texts.iter().flat_map(|(text, mentions)| mentions.paths.iter().map(move |mention| (*text, mention)))
}

/// The paths for which `is_wanted` holds and that nothing in the snapshot accounts for, with their namesakes.
pub(super) fn missing<'a>(
    side: &Side,
    texts: &'a Texts,
    is_wanted: impl Fn(&Text, &PathMention) -> bool,
    keep: impl Fn(&Named<'a>) -> bool,
) -> (Vec<Named<'a>>, Namesakes) {
    let wanted = path_mentions(texts).filter(|(text, mention)| is_wanted(text, mention));
    let mut missing: Vec<Named> =
        wanted.filter_map(|(text, mention)| Named::if_missing(side, text, mention)).filter(keep).collect();
    let namesakes = search::by_name(side.world.snapshot(), missing.iter().map(Named::name));
    missing.retain(|named| !named.is_accounted_for(side, &namesakes));
    (missing, namesakes)
}

fn is_under(path: &str, dir: &str) -> bool {
    ancestors(path).any(|above| above == dir)
}

/// Whether something is at `path`, or may be: what lies behind a link or a submodule is unknown.
fn may_exist(snapshot: &Snapshot, path: &str) -> bool {
    let mut dir = snapshot.root();
    for name in path.split('/').filter(|name| !name.is_empty()) {
        match snapshot.list(dir).get(name).map(|node| (node.as_dir(), node.kind())) {
            Some((Some(below), _)) => dir = below,
            Some((_, Kind::File)) => return dir.path_of(name) == path,
            other => return other.is_some(),
        }
    }
    true
}
