//! One pass over instruction files and their imports, which visits each file once.

use super::{Explain, Load, Reason, Session, Skip, Step, Why};
use crate::{FileId, Place, Reference, Target, layout::MAX_HOPS, prelude::*};

/// What happens to a file outside the launch directory.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum External {
    Loads,
    NeedsApproval,
    Never,
}

/// Where a file was found, which holds for everything that it imports.
#[derive(Clone, Copy)]
pub(super) struct Origin {
    pub scope: Scope,
    pub external: External,
}

pub(super) struct Walk<'s, 'a> {
    session: &'s Session<'a>,
    pub visited: FxHashSet<FileId>,
    pub step: Step,
}

impl<'s, 'a> Walk<'s, 'a> {
    pub fn new(session: &'s Session<'a>) -> Self {
        Self { session, visited: FxHashSet::default(), step: Step::default() }
    }

    pub fn skip(&mut self, reference: &Reference, why: Why, reason: impl FnOnce() -> Reason) {
        if self.session.explain > Explain::Nothing {
            let path = reference.path.clone();
            self.step.skips.push(Skip { path, file: reference.file(), why, reason: reason() });
        }
    }

    pub fn load(&mut self, reference: &Reference, file: FileId, scope: Scope, why: Why) {
        self.step.loads.push(Load { path: reference.path.clone(), file, scope, why });
    }

    pub fn skip_all<'r>(&mut self, references: impl IntoIterator<Item = &'r Reference>, reason: &Reason) {
        if self.session.explain > Explain::Nothing {
            references.into_iter().for_each(|reference| self.skip(reference, Why::Named, || reason.clone()));
        }
    }

    /// Takes back the loads from index `first` on that `objection` has a reason against.
    pub fn retract(&mut self, first: usize, mut objection: impl FnMut(&Load) -> Option<Reason>) {
        let Step { loads, skips, .. } = &mut self.step;
        let is_taken_back = |load: &mut Load| {
            let Some(reason) = objection(load) else { return false };
            if self.session.explain > Explain::Nothing {
                skips.push(Skip { path: load.path.clone(), file: Some(load.file), why: load.why, reason });
            }
            true
        };
        loads.extract_if(first.., is_taken_back).for_each(drop);
    }

    pub fn files<'r>(
        &mut self,
        references: impl IntoIterator<Item = &'r Reference>,
        origin: Origin,
        why: Why,
    ) {
        references.into_iter().for_each(|reference| self.file(reference, origin, why, 0));
    }

    fn file(&mut self, reference: &Reference, origin: Origin, why: Why, hops: usize) {
        let id = match self.admit(reference, origin, hops) {
            Ok(id) => id,
            Err(reason) => return self.skip(reference, why, || reason),
        };
        self.load(reference, id, origin.scope, why);
        let layout = self.session.layout;
        for (index, import) in layout.file(id).imports.iter().enumerate() {
            let why = Why::Import(id, index as u32);
            let real = import.file().map(|id| &layout.file(id).real);
            match real.and_then(|real| self.external([&import.path, real], origin)) {
                Some(reason) => self.skip(import, why, || reason),
                None => self.file(import, origin, why, hops + 1),
            }
        }
    }

    fn admit(&mut self, reference: &Reference, origin: Origin, hops: usize) -> Result<FileId, Reason> {
        let id = match reference.target {
            Target::File(id) => id,
            Target::Missing => return Err(Reason::Missing),
            Target::Directory => return Err(Reason::Directory),
            Target::BrokenLink => return Err(Reason::BrokenLink),
            Target::Special => return Err(Reason::Special),
            Target::RefusedType => return Err(Reason::RefusedType),
            Target::TooDeep => return Err(Reason::TooDeep),
            Target::Uncounted(why) => return Err(Reason::Uncounted(why)),
        };
        if self.visited.contains(&id) {
            return Err(Reason::AlreadyVisited);
        }
        if hops > MAX_HOPS {
            return Err(Reason::TooDeep);
        }
        let file = self.session.layout.file(id);
        let denial = || self.session.denial_of(reference);
        let is_deniable = matches!(origin.scope, Scope::Project | Scope::Local);
        if let Some(reason) = self.exclusion(&reference.path, origin).or_else(|| is_deniable.then(denial)?) {
            return Err(reason);
        }
        self.visited.insert(id);
        match &file.shape {
            shape if shape.too_large => Err(Reason::TooLarge),
            shape if shape.is_blank() => Err(Reason::Blank),
            _ => Ok(id),
        }
    }

    fn exclusion(&self, path: &AbsPath, origin: Origin) -> Option<Reason> {
        self.session.exclusion(path).filter(|_| origin.scope != Scope::Managed)
    }

    fn external<'p>(&self, paths: impl IntoIterator<Item = &'p AbsPath>, origin: Origin) -> Option<Reason> {
        let reason = match origin.external {
            External::Loads => return None,
            External::NeedsApproval => Reason::NeedsApproval,
            External::Never => Reason::ExternalOnRead,
        };
        paths.into_iter().any(|path| !self.session.launch.contains(path)).then_some(reason)
    }

    /// Loads the rules, and their imports, that have no `paths`.
    pub fn unscoped_rules(&mut self, place: &Place, origin: Origin) {
        let layout = self.session.layout;
        self.rules(place, origin, Why::Rule, &|id| layout.file(id).shape.paths().is_empty());
    }

    /// Loads the rules, and their imports, whose `paths` match.
    pub fn scoped_rules(&mut self, place: &Place, origin: Origin, matches: impl Fn(FileId) -> bool) {
        let layout = self.session.layout;
        self.rules(place, origin, Why::MatchedRule, &|id| {
            matches(id) && !layout.file(id).shape.paths().is_empty()
        });
    }

    fn rules(&mut self, place: &Place, origin: Origin, why: Why, wanted: &impl Fn(FileId) -> bool) {
        for rule in &place.rules {
            if rule.inert
                && self.session.explain < Explain::Everything
                && !rule.reference.file().is_some_and(wanted)
            {
                continue;
            }
            let denial = || (origin.scope == Scope::Project).then(|| self.session.denial(&rule.entry))?;
            let by_entry = || {
                (rule.entry != rule.reference.path)
                    .then(|| self.exclusion(&rule.entry, origin).or_else(denial))?
            };
            if let Some(reason) = self.external(&rule.via, origin).or_else(by_entry) {
                self.skip(&rule.reference, why, || reason);
                continue;
            }
            let first = self.step.loads.len();
            self.file(&rule.reference, origin, why, 0);
            self.retract(first, |load| (!wanted(load.file)).then_some(Reason::Unmatched));
        }
    }
}
