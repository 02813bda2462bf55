//! Looks in one directory for the files that the client loads by name.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering::Relaxed},
};

use rustc_hash::FxHashSet;

use super::is_importable;
use crate::{
    AbsPath, Files, Resolved, View, claude,
    document::decode,
    limits,
    pattern::Meter,
    settings::{Layer, SettingsFile},
    snapshot::{Content, Faults},
};

/// A path, and where it leads. It becomes a reference once its file has an id.
pub(super) type Probe = (AbsPath, Resolved);

pub(super) struct FoundRule {
    pub probe: Probe,
    pub via: Vec<AbsPath>,
}

#[derive(Default)]
pub(super) struct Found {
    pub claude: Vec<Probe>,
    pub local: Option<Probe>,
    pub agents: Vec<Probe>,
    pub rules: Vec<FoundRule>,
    pub settings: Option<Arc<SettingsFile>>,
    pub local_settings: Option<Arc<SettingsFile>>,
}

#[derive(Clone, Copy)]
pub(super) struct Finder<'a> {
    pub view: &'a View,
    pub files: &'a dyn Files,
    pub faults: &'a Faults,
    pub meter: &'a Meter,
    pub settings_bytes: &'a AtomicUsize,
}

impl Finder<'_> {
    pub fn project(&self, dir: &AbsPath) -> Found {
        let mut found = Found {
            claude: self.probe(dir, claude::INSTRUCTIONS).into_iter().collect(),
            local: self.probe(dir, claude::LOCAL_INSTRUCTIONS),
            agents: self.probe(dir, claude::AGENTS).into_iter().collect(),
            ..Found::default()
        };
        if let Some((inner, Resolved::Dir(_))) = self.probe(dir, claude::DIR) {
            found.claude.extend(self.probe(&inner, claude::INSTRUCTIONS));
            found.agents.extend(self.probe(&inner, claude::AGENTS));
            found.rules = self.rules(&inner);
            // Settings count only in the launch directory, which is never above the root.
            if self.view.root.contains(dir) {
                found.settings = self.settings(inner.join(claude::SETTINGS), Layer::Project);
                found.local_settings = self.settings(inner.join(claude::LOCAL_SETTINGS), Layer::Local);
            }
        }
        found
    }

    /// The managed or the user's directory, whose rules are in `rules_parent`.
    pub fn global(&self, dir: &AbsPath, rules_parent: &AbsPath) -> Found {
        Found {
            claude: self.probe(dir, claude::INSTRUCTIONS).into_iter().collect(),
            rules: self.rules(rules_parent),
            ..Found::default()
        }
    }

    pub fn managed_settings(&self, dir: &AbsPath) -> Vec<Arc<SettingsFile>> {
        let mut paths = vec![dir.join("managed-settings.json")];
        if let Some((drop_ins, Resolved::Dir(real))) = self.probe(dir, "managed-settings.d") {
            let names = self.files.names(&real).into_iter();
            paths.extend(
                names
                    .filter(|name| name.ends_with(".json") && !name.starts_with('.'))
                    .map(|name| drop_ins.join(&name)),
            );
        }
        paths.into_iter().filter_map(|path| self.settings(path, Layer::Managed)).collect()
    }

    pub fn probe(&self, dir: &AbsPath, name: &str) -> Option<Probe> {
        let path = dir.join(name);
        let resolved = self.files.resolve(&path);
        (resolved != Resolved::Missing).then_some((path, resolved))
    }

    pub fn text(&self, path: &AbsPath) -> Option<Arc<str>> {
        let Resolved::File(real, _) = self.files.resolve(path) else { return None };
        match self.files.read(&real)? {
            Content::Bytes(bytes) if bytes.len() <= limits::SETTINGS_BYTES => Some(decode(&bytes).into()),
            _ => {
                self.faults.past_limit(limits::SETTINGS_BYTES, &format!("bytes in {}", self.view.show(path)));
                None
            }
        }
    }

    pub fn settings(&self, path: AbsPath, layer: Layer) -> Option<Arc<SettingsFile>> {
        let source = self.faults.is_clear().then(|| self.text(&path))??;
        // Parsed, a file takes tens of times its size.
        if self.settings_bytes.fetch_add(source.len(), Relaxed) + source.len() > limits::ALL_SETTINGS_BYTES {
            self.faults.past_limit(limits::ALL_SETTINGS_BYTES, "bytes of settings");
            return None;
        }
        let file = SettingsFile::parse(path, layer, source, self.view, self.files, self.meter);
        if file.excludes.len().max(file.denies.len()) > limits::SETTINGS_PATTERNS {
            self.faults.past_limit(
                limits::SETTINGS_PATTERNS,
                &format!("patterns in {}", self.view.show(&file.path)),
            );
            return None;
        }
        Some(Arc::new(file))
    }

    fn rules(&self, parent: &AbsPath) -> Vec<FoundRule> {
        let mut rules = Vec::new();
        match self.probe(parent, claude::RULES) {
            Some((dir, Resolved::Dir(real))) => {
                let via = if real == dir { Vec::new() } else { vec![real.clone()] };
                self.rules_in(&dir, &real, &via, &mut FxHashSet::default(), &mut rules);
            }
            Some(probe @ (_, Resolved::BrokenLink | Resolved::Uncounted(_))) => {
                rules.push(FoundRule { probe, via: Vec::new() })
            }
            _ => {}
        }
        rules
    }

    fn rules_in(
        &self,
        dir: &AbsPath,
        real: &AbsPath,
        via: &[AbsPath],
        seen: &mut FxHashSet<AbsPath>,
        rules: &mut Vec<FoundRule>,
    ) {
        if rules.len() > limits::REFERENCES || !seen.insert(real.clone()) || via.len() > limits::LINK_HOPS {
            return;
        }
        for name in self.files.names(real) {
            let direct = real.join(&name);
            let resolved = self.files.resolve(&direct);
            let mut via = via.to_vec();
            if let Resolved::File(target, _) | Resolved::Dir(target) = &resolved
                && *target != direct
            {
                via.push(target.clone());
            }
            let is_rule = match &resolved {
                Resolved::Dir(below) => {
                    self.rules_in(&dir.join(&name), below, &via, seen, rules);
                    false
                }
                Resolved::BrokenLink | Resolved::Uncounted(_) => name.ends_with(".md") || !name.contains('.'),
                _ => name.ends_with(".md"),
            };
            if is_rule {
                rules.push(FoundRule { probe: (dir.join(&name), resolved), via });
            }
        }
    }
}

impl FoundRule {
    pub fn is_refused(&self) -> bool {
        matches!(&self.probe.1, Resolved::File(real, _) if !is_importable(real))
    }
}
