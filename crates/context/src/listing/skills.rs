//! Which skills and commands are listed under which names: at launch, and after each read.

use super::{Item, Kind, ListedFile, Listing, Omission, budget::Candidate, built_in, folders::Source, order};
use crate::{pattern::rule_matches, prelude::*, session::is_binary, settings::Visibility, snapshot::Ignored};

/// What a launch leaves for its reads.
#[derive(Default)]
pub(super) struct Later {
    /// The names of the skills and commands from launch, hidden ones too.
    names: FxHashSet<String>,
    aliases: FxHashSet<String>,
    /// The skills with `paths` that no read has matched.
    waiting: Vec<Latecomer>,
    /// The skills that reads have brought.
    arrived: Vec<Latecomer>,
    /// Each file that reads have listed, with the name that it got.
    listed: FxHashSet<(AbsPath, String)>,
}

#[derive(Clone)]
struct Latecomer {
    file: Arc<ListedFile>,
    /// The directory that it belongs to, as its entry names it. `None` for one of the launch's own.
    dir: Option<String>,
}

impl Listing<'_> {
    pub(super) fn list_skills(&mut self, sources: &[Source]) {
        let (mut candidates, mut qualified, mut scoped) = (Vec::<Candidate>::new(), Vec::new(), Vec::new());
        for (file, added) in self.loadable(sources) {
            let dir = added.map(|dir| self.name_of_added(dir));
            if file.kind == Kind::Skill && !file.document().paths().is_empty() {
                scoped.push(Latecomer { file, dir });
                continue;
            }
            let is_taken = !self.later.names.insert(file.name().into());
            match dir.filter(|_| is_taken && file.kind == Kind::Skill) {
                Some(dir) => qualified.push(Candidate::in_dir(file, &dir, Clash::WithLaunch)),
                None => candidates.push(Candidate::plain(file)),
            }
        }
        let at =
            candidates.iter().position(|own| built_in::is_command(&own.name)).unwrap_or(candidates.len());
        candidates.splice(at..at, qualified);
        self.hold_back(scoped, &candidates);
        let mut aliases = FxHashSet::default();
        self.settle_aliases(&mut candidates, &mut aliases);
        self.later.aliases = aliases;

        let mut winners = FxHashMap::<String, Arc<ListedFile>>::default();
        candidates.retain(|Candidate { file, name, .. }| {
            let omission =
                self.hidden(name, file).or_else(|| winners.get(name).cloned().map(Omission::Shadowed));
            match omission {
                Some(omission) => self.omitted.push((file.clone(), omission)),
                None => return winners.insert(name.clone(), file.clone()).is_none(),
            }
            false
        });
        self.budget.built_in = self.built_in_width(&candidates);
        (self.skills, self.budget.wanted) = self.fit(&candidates, self.budget.room());
    }

    /// The skills folder by folder and then the commands, each file once, with the `--add-dir` that gives it.
    fn loadable<'s>(&mut self, sources: &[Source<'s>]) -> Vec<(Arc<ListedFile>, Option<&'s AbsPath>)> {
        let of = |kind| {
            let sources = sources.iter().filter(move |source| source.kind == kind);
            sources.flat_map(move |source| source.folder.of(kind).map(|file| (file.clone(), source.added)))
        };
        let mut commands: Vec<_> = of(Kind::Command).collect();
        commands.sort_by(|(a, _), (b, _)| order::compare(a.name(), b.name()));
        let mut files: Vec<_> = of(Kind::Skill).chain(commands).collect();
        let mut first_names = FxHashMap::<AbsPath, Arc<ListedFile>>::default();
        files.retain(|(file, _)| {
            let omission = (self.turned_off(file).map(Omission::TurnedOff))
                .or_else(|| file.header().refusal.clone().map(Omission::Refused))
                .or_else(|| first_names.get(&file.real).cloned().map(Omission::SameFile));
            match omission {
                Some(omission) => self.omitted.push((file.clone(), omission)),
                None => return first_names.insert(file.real.clone(), file.clone()).is_none(),
            }
            false
        });
        files
    }

    fn turned_off(&self, file: &ListedFile) -> Option<&'static str> {
        self.settings.skills_disabled_by(file.scope == Scope::Managed)
    }

    fn name_of_added(&self, dir: &AbsPath) -> String {
        self.launch.relative(dir).filter(|below| !below.is_empty()).unwrap_or(dir.name()).into()
    }

    /// Keeps the skills with `paths` that a read can bring. Of two with one name, that is the later.
    fn hold_back(&mut self, scoped: Vec<Latecomer>, unscoped: &[Candidate]) {
        let unscoped = unscoped.iter().rev().filter(|_| !scoped.is_empty());
        let mut rivals: FxHashMap<_, _> = unscoped.map(|own| ((None, &*own.name), &own.file)).collect();
        for skill @ Latecomer { file, dir } in scoped.iter().rev() {
            let rival = *rivals.entry((dir.as_deref(), file.name())).or_insert(file);
            let omission = if !Arc::ptr_eq(rival, file) {
                Omission::Shadowed(rival.clone())
            } else if dir.is_none() && self.built_in.answers_to(file.name()) {
                Omission::BuiltInName
            } else {
                self.later.waiting.push(skill.clone());
                Omission::Scoped
            };
            self.omitted.push((file.clone(), omission));
        }
    }

    /// Takes away each alias that is a name already, or an earlier entry's alias.
    fn settle_aliases(&self, candidates: &mut [Candidate], taken: &mut FxHashSet<String>) {
        let names: FxHashSet<String> = candidates.iter().map(|candidate| candidate.name.clone()).collect();
        for candidate in candidates {
            candidate.alias.take_if(|alias| {
                let is_name =
                    names.contains(alias) || self.later.names.contains(alias) || self.built_in.has(alias);
                is_name || !taken.insert(alias.clone())
            });
        }
    }

    /// What `skillOverrides` says. `DIR:x` falls back to the value for `x`.
    pub(super) fn visibility(&self, name: &str, file: &ListedFile) -> Visibility {
        self.settings.skill_override(name).unwrap_or_else(|| self.settings.visibility(file.name()))
    }

    fn hidden(&self, name: &str, file: &ListedFile) -> Option<Omission> {
        let is_overridden = self.visibility(name, file) == Visibility::Hidden;
        (file.header().is_user_only.then_some(Omission::UserOnly))
            .or(is_overridden.then_some(Omission::TurnedOff("skillOverrides")))
    }

    /// The further listing that reading `file` adds, after the reads so far.
    pub fn read(&mut self, file: &AbsPath) -> Vec<Item> {
        let is_refused = is_binary(file) || self.settings.denial(file, &self.launch).is_some();
        let Some(inside) = self.launch.relative(file).filter(|_| !is_refused) else { return Vec::new() };
        let known = self.later.arrived.len();
        let matched =
            self.later.waiting.extract_if(.., |own| rule_matches(own.file.document().paths(), inside));
        self.later.arrived.extend(matched);
        self.add_nested(file);
        if self.later.arrived.len() == known {
            return Vec::new();
        }
        self.later.arrived.sort_by(|a, b| {
            let [dir_a, dir_b] = [a, b].map(|own| own.dir.as_deref().unwrap_or_default());
            order::compare(a.file.name(), b.file.name()).then_with(|| order::compare(dir_a, dir_b))
        });
        let by_name = self.later.arrived.chunk_by(|a, b| a.file.name() == b.file.name());
        let mut candidates: Vec<Candidate> = by_name.flat_map(|namesakes| self.name(namesakes)).collect();
        self.settle_aliases(&mut candidates, &mut self.later.aliases.clone());
        candidates.retain(|Candidate { file, name, .. }| {
            self.hidden(name, file).is_none() && self.later.listed.insert((file.path.clone(), name.clone()))
        });
        self.fit(&candidates, self.budget.width).0
    }

    /// Adds the skills of each directory below the launch directory, down to that of `file`.
    fn add_nested(&mut self, file: &AbsPath) {
        for dir in self.launch.dirs_down_to(file) {
            let name = self.launch.relative(dir).map(String::from);
            let is_new = self.later.arrived.iter().all(|own| own.dir != name);
            let Some(folder) = self.world.folders().folder(dir).filter(|_| is_new && !self.is_ignored(dir))
            else {
                continue;
            };
            let skills = folder
                .of(Kind::Skill)
                .filter(|file| self.turned_off(file).is_none() && file.header().refusal.is_none());
            let skills: Vec<_> =
                skills.map(|file| Latecomer { file: file.clone(), dir: name.clone() }).collect();
            self.later.arrived.extend(skills);
        }
    }

    /// Whether git ignores `dir` and tracks nothing in it.
    fn is_ignored(&self, dir: &str) -> bool {
        let snapshot = self.world.snapshot();
        let inside = self.world.view().root.relative(dir);
        inside.is_some_and(|dir| snapshot.dir(dir).is_none() && Ignored::new(snapshot).contains(dir))
    }

    /// Gives their entries' names to the skills of one name that reads have brought.
    fn name(&self, namesakes: &[Latecomer]) -> Vec<Candidate> {
        let name = namesakes[0].file.name();
        let is_from_launch = namesakes.iter().any(|own| own.dir.is_none());
        let clash = match namesakes.len() {
            _ if is_from_launch || self.later.names.contains(name) || self.built_in.answers_to(name) => {
                Clash::WithLaunch
            }
            1 => Clash::None,
            _ => Clash::WithNested,
        };
        let candidate = |Latecomer { file, dir }: &Latecomer| match dir {
            Some(dir) => Candidate::in_dir(file.clone(), dir, clash),
            None => Candidate::plain(file.clone()),
        };
        namesakes.iter().map(candidate).collect()
    }
}

/// What else has the name of a skill that belongs to one directory.
#[derive(Clone, Copy, PartialEq)]
enum Clash {
    None,
    WithNested,
    WithLaunch,
}

impl Candidate {
    fn plain(file: Arc<ListedFile>) -> Self {
        Self { name: file.name().into(), alias: file.header().name.clone(), note: String::new(), file }
    }

    fn in_dir(file: Arc<ListedFile>, dir: &str, clash: Clash) -> Self {
        let name = file.name();
        let note = if clash == Clash::WithLaunch {
            format!(
                " (scoped to {dir}/ — use this instead of the unscoped \"{name}\" skill when the files being \
                 changed are under {dir}/)"
            )
        } else {
            format!(" (from {dir}/.claude/skills — applies when working on files under {dir}/)")
        };
        match clash {
            Clash::None => Self { note, ..Self::plain(file) },
            _ => Self { name: format!("{dir}:{name}"), alias: None, note, file },
        }
    }
}
