//! Looks in one directory for the files that the client loads by name.

use crate::{
    pattern::Meter,
    prelude::*,
    settings::{Layer, SettingsFile},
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

pub(super) struct Finder<'a> {
    pub files: Mounted<'a>,
    pub faults: &'a Faults,
    pub meter: Meter,
    settings_bytes: Tally,
}

impl<'a> Finder<'a> {
    pub fn new(snapshot: &'a Snapshot, view: &'a View) -> Self {
        let (files, faults) = (Mounted::new(snapshot, view), snapshot.faults());
        Self { files, faults, meter: Meter::new(faults.clone()), settings_bytes: Tally::default() }
    }

    pub fn project(&self, dir: &AbsPath) -> Found {
        let mut found = Found {
            claude: self.instructions(dir, claude::INSTRUCTIONS).into_iter().collect(),
            local: self.instructions(dir, claude::LOCAL_INSTRUCTIONS),
            agents: self.instructions(dir, claude::AGENTS).into_iter().collect(),
            ..Found::default()
        };
        if let Some((inner, Resolved::Dir(_))) = self.probe(dir, claude::DIR) {
            found.claude.extend(self.instructions(&inner, claude::INSTRUCTIONS));
            found.agents.extend(self.instructions(&inner, claude::AGENTS));
            found.rules = self.rules(&inner);
            // Settings count only in the launch directory, which is never above the root.
            if self.files.view.root.contains(dir) {
                found.settings = self.settings(inner.join(claude::SETTINGS), Layer::Project);
                found.local_settings = self.settings(inner.join(claude::LOCAL_SETTINGS), Layer::Local);
            }
        }
        found
    }

    /// The managed or the user's directory, whose rules are in `rules_parent`.
    pub fn global(&self, dir: &AbsPath, rules_parent: &AbsPath) -> Found {
        Found {
            claude: self.instructions(dir, claude::INSTRUCTIONS).into_iter().collect(),
            rules: self.rules(rules_parent),
            ..Found::default()
        }
    }

    pub fn managed_settings(&self, dir: &AbsPath) -> Vec<Arc<SettingsFile>> {
        let mut paths = vec![dir.join(claude::MANAGED_SETTINGS)];
        if let Some((drop_ins, Resolved::Dir(real))) = self.probe(dir, claude::MANAGED_DROP_INS) {
            let names = self.files.names(&real).into_iter();
            let names = names.filter(|name| name.ends_with(".json") && !name.starts_with('.'));
            paths.extend(names.map(|name| drop_ins.join(&name)));
        }
        paths.into_iter().filter_map(|path| self.settings(path, Layer::Managed)).collect()
    }

    fn instructions(&self, dir: &AbsPath, name: &str) -> Option<Probe> {
        self.probe(dir, name).map(|probe| self.unless_filtered(probe))
    }

    /// The team view does not open a file that git stores through a filter.
    pub fn unless_filtered(&self, (path, resolved): Probe) -> Probe {
        let Mounted { snapshot, view, .. } = self.files;
        let is_filtered = |real| view.root.relative(real).is_some_and(|path| snapshot.is_filtered(path));
        match &resolved {
            Resolved::File(real, _) if view.person.is_none() && is_filtered(real) => {
                (path, Resolved::Uncounted(Uncounted::Filtered))
            }
            _ => (path, resolved),
        }
    }

    pub fn probe(&self, dir: &AbsPath, name: &str) -> Option<Probe> {
        let path = dir.join(name);
        let resolved = self.files.resolve(&path);
        (resolved != Resolved::Missing).then_some((path, resolved))
    }

    pub fn settings(&self, path: AbsPath, layer: Layer) -> Option<Arc<SettingsFile>> {
        let (real, _) = self.faults.is_clear().then(|| self.files.resolve(&path))?.into_file()?;
        let source: Arc<str> = decode(&self.files.read_within(&real, limits::SETTINGS_BYTES, &path)?).into();
        // Parsed, a file takes tens of times its size.
        let total = self.settings_bytes.add(source.len());
        if !self.faults.allows(total, limits::ALL_SETTINGS_BYTES, "bytes of settings") {
            return None;
        }
        let of = format!("patterns in {}", self.files.view.show(&path));
        let file = SettingsFile::parse(path, layer, source, &self.files, &self.meter);
        let patterns = file.excludes.len().max(file.denies.len());
        self.faults.allows(patterns, limits::SETTINGS_PATTERNS, of).then(|| Arc::new(file))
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
