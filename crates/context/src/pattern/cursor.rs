//! Matches many sets of globs against a whole tree in one walk.
//!
//! A cursor stands in a directory and holds the globs that can still match below it. A pattern for one
//! area drops out at the first name that differs, so most directories see only the few that float.

use std::{cell::LazyCell, cmp::Reverse, sync::Arc};

use super::glob::{Filter, Glob, Name, NameGlob, Pairs, Segment};

/// The caller's name for a set of globs that are read as the lines of one `.gitignore`.
pub type SetId = u64;

/// What matching a name in full costs, against testing a filter.
const FULL_MATCH: usize = 60;

#[derive(Clone, Copy)]
struct State<'a> {
    filter: Filter,
    set: SetId,
    glob: &'a Glob,
    at: usize,
}

impl<'a> State<'a> {
    fn new(set: SetId, glob: &'a Glob, at: usize) -> Self {
        Self { filter: Self::name_from(glob, at).1.filter, set, glob, at }
    }

    fn name_from(glob: &'a Glob, at: usize) -> (usize, &'a NameGlob) {
        match &glob.segments[at] {
            Segment::Name(name) => (at, name),
            Segment::AnyDepth => Self::name_from(glob, at + 1),
        }
    }

    fn floats(&self) -> bool {
        matches!(self.glob.segments[self.at], Segment::AnyDepth)
    }

    /// Where in the glob the next name has to match, if `name` does here.
    fn advance(&self, name: &Name) -> Option<usize> {
        let (at, wanted) = Self::name_from(self.glob, self.at);
        wanted.matches(name).then_some(at + 1)
    }
}

#[derive(Clone, Default)]
pub struct Cursor<'a> {
    states: Arc<[State<'a>]>,
    all_float: bool,
    /// The sets that take this whole directory.
    covered: Arc<[SetId]>,
    /// Sets whose base is this directory, for which a name that starts with two dots matches nothing.
    fresh: usize,
}

impl<'a> Cursor<'a> {
    fn of(states: Vec<State<'a>>, covered: Arc<[SetId]>, fresh: usize) -> Self {
        Self { all_float: states.iter().all(State::floats), states: states.into(), covered, fresh }
    }

    /// Adds globs whose base is this directory. Those of one set must come together.
    pub fn with(&self, globs: impl Iterator<Item = (SetId, &'a Glob)>) -> Self {
        let mut states = self.states.to_vec();
        states.extend(globs.map(|(set, glob)| State::new(set, glob, 0)));
        let fresh = self.fresh + states.len() - self.states.len();
        Self::of(states, self.covered.clone(), fresh)
    }

    pub fn retain(&self, keep: impl Fn(SetId) -> bool) -> Self {
        let older = self.states.len() - self.fresh;
        let fresh = self.states[older..].iter().filter(|state| keep(state.set)).count();
        let states = self.states.iter().filter(|state| keep(state.set)).copied().collect();
        Self::of(states, self.covered.iter().copied().filter(|set| keep(*set)).collect(), fresh)
    }

    fn candidates(&self, name: &str) -> &[State<'a>] {
        &self.states[..self.states.len() - if name.starts_with("..") { self.fresh } else { 0 }]
    }

    pub fn enter(&self, dir: &str) -> Self {
        let (name, candidates) = (Name::new(dir), self.candidates(dir));
        let moves = |state: &State| state.filter.passes(&name) && state.advance(&name).is_some();
        if self.all_float && self.fresh == 0 && !candidates.iter().any(moves) {
            return self.clone();
        }
        let mut taken = Vec::new();
        Self::decide(candidates, &name, true, &mut taken);
        let mut states: Vec<State> = Vec::new();
        for state in candidates.iter().filter(|state| !taken.contains(&state.set)) {
            let next = state.advance(&name).filter(|&at| at < state.glob.segments.len());
            states.extend(state.floats().then_some(*state));
            states.extend(next.map(|at| State::new(state.set, state.glob, at)));
        }
        states.dedup_by(|a, b| (a.set, a.at) == (b.set, b.at) && std::ptr::eq(a.glob, b.glob));
        let covered =
            if taken.is_empty() { self.covered.clone() } else { [&self.covered[..], &taken].concat().into() };
        Self::of(states, covered, 0)
    }

    pub fn covered(&self) -> &[SetId] {
        &self.covered
    }

    /// Sets `matched` to the sets, besides the covered ones, that take the file `name`. Returns the work
    /// that this took, in units of one filter.
    pub fn match_file(&self, name: &str, matched: &mut Vec<SetId>) -> usize {
        matched.clear();
        if self.states.is_empty() {
            0
        } else {
            Self::decide(self.candidates(name), &Name::new(name), false, matched)
        }
    }

    /// The same, for a caller that matches few names.
    pub fn sets_taking(&self, name: &str) -> Vec<SetId> {
        let mut matched = Vec::new();
        self.match_file(name, &mut matched);
        matched
    }

    fn decide(states: &[State], name: &Name, is_dir: bool, matched: &mut Vec<SetId>) -> usize {
        let (mut work, pairs) = (states.len(), LazyCell::new(|| Pairs::of(name)));
        for (passed, state) in states.iter().filter(|state| state.filter.passes(name)).enumerate() {
            // Hashing a name takes as long as one match does.
            if passed > 0 && !State::name_from(state.glob, state.at).1.pairs.are_among(*pairs) {
                work += 1;
                continue;
            }
            work += FULL_MATCH;
            if (is_dir || !state.glob.dirs_only) && state.advance(name) == Some(state.glob.segments.len()) {
                matched.pop_if(|last| *last == state.set);
                matched.extend((!state.glob.negated).then_some(state.set));
            }
        }
        work
    }

    /// The globs here, with those first that most of `names` have to be matched against in full.
    pub fn by_cost<'n>(&self, names: impl Iterator<Item = &'n str>) -> Vec<(SetId, &'a Glob)> {
        let names: Vec<_> = names.map(Name::new).map(|name| (name, Pairs::of(&name))).collect();
        let mut states = self.states.to_vec();
        states.sort_by_cached_key(|state| {
            let wanted = State::name_from(state.glob, state.at).1.pairs;
            let tried =
                names.iter().filter(|(name, pairs)| state.filter.passes(name) && wanted.are_among(*pairs));
            // Where these names do not tell, a pattern with few literal letters rules out few others.
            (Reverse(tried.count()), wanted.count())
        });
        states.iter().map(|state| (state.set, state.glob)).collect()
    }

    /// Whether nothing below can match but through [`Cursor::covered`].
    pub fn is_spent(&self) -> bool {
        self.states.is_empty()
    }

    /// The sets that can still match here or below, besides the covered ones. One may come several times.
    pub fn open_sets(&self) -> impl Iterator<Item = SetId> {
        self.states.iter().map(|state| state.set)
    }

    /// The sets with a glob that has come this far by naming directories.
    pub fn under_way(&self) -> impl Iterator<Item = SetId> {
        self.states.iter().filter(|state| state.at > 0).map(|state| state.set)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pattern::deciding_match;

    #[test]
    fn a_walk_agrees_with_matching_each_path() {
        const PARTS: [&str; 12] =
            ["a", "B", "*", "**", "*.ts", "a*", "?", "[a-b]", "..x", "é", "long_name_*.test.ts", ""];
        const NAMES: [&str; 8] = ["a", "b", "ab", "x.ts", "A.TS", "..x", "É", "long_name_1.test.ts"];
        let mut rng = fastrand::Rng::with_seed(1);
        let mut hits = 0;
        for _ in 0..20_000 {
            let mut path = |from: &[&'static str]| {
                (0..rng.usize(1..5)).map(|_| from[rng.usize(..from.len())]).collect::<Vec<_>>()
            };
            let lines =
                [path(&PARTS).join("/"), format!("!{}", path(&PARTS).join("/")), path(&PARTS).join("/")];
            let names = path(&NAMES);
            let globs: Vec<Glob> = lines.iter().filter_map(|line| Glob::parse(line)).collect();
            let start = Cursor::default().with(globs.iter().map(|glob| (7, glob)));
            let cursor = names[..names.len() - 1].iter().fold(start, |cursor, dir| cursor.enter(dir));
            let mut matched = Vec::new();
            cursor.match_file(names[names.len() - 1], &mut matched);
            let direct = deciding_match(globs.iter().map(|glob| (glob, ())), &names.join("/")).is_some();
            assert_eq!(cursor.covered().len() + matched.len(), usize::from(direct), "{lines:?} {names:?}");
            hits += usize::from(direct);
        }
        assert!(hits > 2000, "only {hits} paths matched");
    }
}
