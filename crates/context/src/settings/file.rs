//! One settings file: whether the client accepts it, and the patterns in it.

use std::ops::Range;

use serde_json::Value;

use super::{Layer, Problem, schema};
use crate::{
    pattern::{Exclude, Glob, Meter},
    prelude::*,
};

pub struct SettingsFile {
    pub path: AbsPath,
    pub layer: Layer,
    /// Its text, for findings to point into.
    pub document: Arc<Document>,
    /// Why the client drops the file. Of a managed file it drops only the key.
    pub problem: Option<Problem>,
    pub excludes: Vec<Exclude>,
    pub denies: Vec<DenyRule>,
    json: Value,
}

/// A `Read(…)` rule in `permissions.deny`.
#[derive(Debug)]
pub struct DenyRule {
    pub written: String,
    /// What the pattern is relative to, unless that is the launch directory.
    pub(super) base: Option<AbsPath>,
    pub(super) glob: Glob,
}

impl std::fmt::Debug for SettingsFile {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.path.fmt(f)
    }
}

impl SettingsFile {
    pub(crate) fn parse(
        path: AbsPath,
        layer: Layer,
        source: Arc<str>,
        files: &Mounted,
        meter: &Meter,
    ) -> Self {
        let (json, problem) = schema::parse(&source);
        let document = Arc::new(Document::plain(source));
        let mut file =
            Self { path, layer, document, problem, excludes: Vec::new(), denies: Vec::new(), json };
        let real_dir = |dir: &AbsPath| files.resolve(dir).into_dir();
        let excludes = file.strings(&["claudeMdExcludes"]).filter(|pattern| !pattern.is_empty());
        file.excludes = excludes.map(|pattern| Exclude::new(pattern).within(real_dir, meter)).collect();
        file.denies = file
            .strings(&["permissions", "deny"])
            .filter_map(|rule| file.deny_rule(rule, files.view))
            .collect();
        file
    }

    fn deny_rule(&self, written: &str, view: &View) -> Option<DenyRule> {
        let pattern =
            if written == "Read" { "**" } else { written.strip_prefix("Read(")?.strip_suffix(')')? };
        let (base, pattern) = if pattern.starts_with("//") {
            (Some(AbsPath::new("/")), &pattern[1..])
        } else if pattern.starts_with("~/") {
            (Some(view.person.as_ref()?.home.clone()), &pattern[1..])
        } else if pattern.starts_with('/') && self.layer == Layer::User {
            (Some(self.path.parent()), pattern)
        } else {
            (None, pattern.strip_prefix("./").unwrap_or(pattern))
        };
        let glob =
            Glob::parse(pattern.strip_suffix("/**").filter(|rest| !rest.is_empty()).unwrap_or(pattern))?;
        Some(DenyRule { written: written.into(), base, glob })
    }

    pub fn is_dropped(&self) -> bool {
        self.problem.is_some() && self.layer != Layer::Managed
    }

    pub fn get(&self, keys: &[&str]) -> Option<&Value> {
        keys.iter().try_fold(&self.json, |value, key| value.get(key))
    }

    pub(super) fn strings(&self, keys: &[&str]) -> impl Iterator<Item = &str> {
        self.get(keys).and_then(Value::as_array).into_iter().flatten().filter_map(Value::as_str)
    }

    /// `autoMemoryDirectory`, if it has a form that the client accepts.
    pub fn memory_dir(&self, home: &AbsPath) -> Option<AbsPath> {
        let written = self.get(&["autoMemoryDirectory"])?.as_str()?;
        match written.strip_prefix("~/") {
            Some(rest) => Some(home.join(rest)).filter(|dir| !dir.contains(home)),
            None => AbsPath::is_absolute(written).then(|| AbsPath::new(written)),
        }
    }

    /// Where the last of these strings stands, each being looked for after the one before: a path of keys,
    /// and perhaps a value.
    pub fn span(&self, strings: &[&str]) -> Range<usize> {
        let mut wanted = strings.iter().peekable();
        let mut found = 0..0;
        for span in string_literals(&self.document.source) {
            let literal = &self.document.source[span.clone()];
            let unescaped =
                literal.contains('\\').then(|| serde_json::from_str::<String>(literal).unwrap_or_default());
            let text = unescaped.as_deref().unwrap_or(&literal[1..literal.len() - 1]);
            if wanted.next_if(|next| **next == text).is_some() {
                found = span;
            }
            if wanted.peek().is_none() {
                break;
            }
        }
        found
    }
}

fn string_literals(source: &str) -> impl Iterator<Item = Range<usize>> {
    let mut bytes = source.bytes().enumerate();
    std::iter::from_fn(move || {
        let (start, _) = bytes.find(|(_, byte)| *byte == b'"')?;
        loop {
            match bytes.next()? {
                (end, b'"') => return Some(start..end + 1),
                (_, b'\\') => drop(bytes.next()),
                _ => {}
            }
        }
    })
}
