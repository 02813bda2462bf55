//! Which findings the exceptions cover: `[[allow]]` in the policy, and comments in Markdown.
//!
//! A cost is a fault of its directories, so an exception covers it one directory at a time.

use std::sync::Arc;

use ctxgate_context::{Document, ancestors, claude, is_within};
use jiff::civil::Date;
use rustc_hash::FxHashMap;

use crate::{
    Finding, Policy, Spot,
    config::Allow,
    text::exceptions::{self, Exception},
};

pub struct Waivers<'a> {
    policy: &'a Policy,
    today: Date,
    /// Whether exceptions for single fingerprints count.
    covers_backlog: bool,
    /// By path, the older texts of a file, where only comments that stood in one of them count.
    older: Option<FxHashMap<String, Vec<Arc<Document>>>>,
}

/// Whether `dir` is at or under the directory whose instructions cause a cost.
fn is_at_home(finding: &Finding, dir: &str) -> bool {
    is_within(dir, &finding.home)
}

impl Allow {
    pub fn has_expired(&self, today: Date) -> bool {
        self.until.is_some_and(|until| until < today)
    }

    /// Whether it covers the finding, or for a cost, at least one of its directories.
    pub fn covers(&self, finding: &Finding) -> bool {
        match &finding.rows[..] {
            [] => self.is_for(finding) && finding.spots().any(|spot| self.paths.contains(&spot.path, false)),
            rows => rows.iter().any(|row| self.covers_cost(finding, &row.directory)),
        }
    }

    fn covers_cost(&self, finding: &Finding, dir: &str) -> bool {
        // Nobody works in a `.claude` folder, so a pattern for one is about the files in it.
        let names = |spot: &Spot| {
            let folders =
                ancestors(&spot.path).take_while(|dir| dir.split('/').any(|name| name == claude::DIR));
            let verdict = self.paths.verdict(spot.path.trim_start_matches('/'), false);
            verdict.or_else(|| folders.filter_map(|dir| self.paths.verdict(dir, true)).next()) == Some(true)
        };
        self.check == finding.check
            && (self.paths.contains(dir, true) || is_at_home(finding, dir) && finding.spots().any(names))
            && self.is_for(finding)
    }

    fn is_for(&self, finding: &Finding) -> bool {
        self.check == finding.check
            && (self.fingerprints.is_empty() || self.fingerprints.contains(&finding.identity.digest()))
    }
}

impl Exception {
    /// `spot` is in the comment's own file. No block can stand before a file or its frontmatter, so a
    /// finding about those is covered from anywhere in it.
    pub fn covers(&self, finding: &Finding, spot: &Spot) -> bool {
        let body = spot.document.as_ref().map_or(0, |document| document.body_start());
        self.check.as_deref() == Some(finding.check)
            && spot.span.as_ref().is_none_or(|span| {
                finding.info.is_about_whole_file || span.start < body || self.covers.contains(&span.start)
            })
    }
}

impl<'a> Waivers<'a> {
    pub fn new(policy: &'a Policy, today: Date) -> Self {
        Self { policy, today, covers_backlog: true, older: None }
    }

    /// Without the exceptions that `init` writes, whose findings are known faults and not meant.
    pub fn without_backlog(self) -> Self {
        Self { covers_backlog: false, ..self }
    }

    /// With only the comments that stood in one of these older texts, each given with its file's path.
    pub fn only_comments_in(self, texts: impl IntoIterator<Item = (String, Arc<Document>)>) -> Self {
        let mut older: FxHashMap<String, Vec<Arc<Document>>> = FxHashMap::default();
        texts.into_iter().for_each(|(path, text)| older.entry(path).or_default().push(text));
        Self { older: Some(older), ..self }
    }

    fn entries(&self) -> impl Iterator<Item = &Allow> {
        let counts = |allow: &&Allow| self.covers_backlog || allow.fingerprints.is_empty();
        self.policy.allow.iter().filter(move |allow| counts(allow) && !allow.has_expired(self.today))
    }

    pub fn cover(&self, finding: &Finding) -> bool {
        match &finding.rows[..] {
            [] => self.entries().any(|allow| allow.covers(finding)) || self.has_comment_for(finding),
            rows => {
                let is_covered = self.cover_of_cost(finding);
                rows.iter().all(|row| is_covered(&row.directory))
            }
        }
    }

    /// Tells for each directory whether an exception covers this cost there.
    pub fn cover_of_cost<'s>(&'s self, finding: &'s Finding) -> impl Fn(&str) -> bool + 's {
        let has_comment = self.has_comment_for(finding);
        let entries: Vec<&Allow> = self.entries().filter(|allow| allow.is_for(finding)).collect();
        move |dir| {
            has_comment && is_at_home(finding, dir)
                || entries.iter().any(|allow| allow.covers_cost(finding, dir))
        }
    }

    pub fn has_comment_for(&self, finding: &Finding) -> bool {
        finding.spots().any(|spot| {
            let Some(document) = &spot.document else { return false };
            let comments = exceptions::of(document);
            let stood_in = |comment: &Exception, old: &Arc<Document>| {
                let is_copy =
                    |one: &&Exception| (&one.check, &one.reason) == (&comment.check, &comment.reason);
                let known = exceptions::of(old);
                let mut copies = known.iter().filter(is_copy);
                copies.clone().count() >= comments.iter().filter(is_copy).count()
                    && copies.any(|was| comment.continues(&document.source, was, &old.source))
            };
            comments.iter().filter(|comment| comment.covers(finding, spot)).any(|comment| {
                self.older.as_ref().is_none_or(|older| {
                    older.get(&spot.path).into_iter().flatten().any(|old| stood_in(comment, old))
                })
            })
        })
    }
}
