//! Whether two claims apply to the same code and situations, whatever each of them says.

use crate::claim::{Exception, Narrowing, Terms};
use crate::grammar::{Departure, Force};
use crate::vocabulary::Areas;

/// How the files of two claims stand to each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Relation {
    SameFile,
    /// They load together, and neither is narrower.
    Peers,
    /// The first claim is in the outer file, and the second in a deeper or narrower one.
    Nested,
}

#[derive(Clone, Copy)]
pub(super) struct Pair<'a> {
    pub a: &'a Terms,
    pub b: &'a Terms,
    pub relation: Relation,
}

impl Pair<'_> {
    pub fn both(&self, test: impl Fn(&Terms) -> bool) -> bool {
        test(self.a) && test(self.b)
    }

    /// The nested file speaks of a package, which is presumably its own.
    fn is_inner_place(&self) -> bool {
        self.relation == Relation::Nested && self.b.narrowing == Narrowing::Package
    }

    /// Whether one side says that the difference is meant. If the outer file departs from something further
    /// out, that does not let the files below it differ.
    pub fn is_deliberate(&self) -> bool {
        self.b.departure != Departure::None
            || self.a.departure == Departure::Yields
            || match self.relation {
                Relation::Nested => self.a.lets_nested_differ || self.b.overrides_outer,
                Relation::Peers => self.a.overrides_outer || self.b.overrides_outer,
                Relation::SameFile => false,
            }
            || (self.a.departure == Departure::Departs && self.relation != Relation::Nested)
    }

    pub fn is_absolute(&self) -> bool {
        // Statements under different headings may be for different cases. One heading is enough for that if
        // both are in one file, or if it names a case, as "Hotfixes" does.
        let may_be_cases = self.a.topic != self.b.topic
            && (self.relation == Relation::SameFile
                || self.both(|terms| terms.topical)
                || !self.both(|terms| !terms.is_case));
        let is_situated = |terms: &Terms| terms.areas.without(Areas::TESTS).without(terms.hint.ecosystems());
        self.both(Terms::is_absolute) && is_situated(self.a) == is_situated(self.b) && !may_be_cases
    }

    /// They are for different languages, parts or situations, or each for a case of its own.
    pub fn is_apart(&self) -> bool {
        self.a.areas.or(self.a.hint).is_apart_from(self.b.areas.or(self.b.hint))
            || self.both(|terms| terms.narrowing != Narrowing::None)
    }

    /// They stand under different headings, of which one names a case: "Hotfixes" and "Features".
    pub fn are_cases(&self) -> bool {
        self.both(|terms| !terms.topic.is_none())
            && (self.a.is_case || self.b.is_case)
            && self.a.topic != self.b.topic
    }

    /// Whether one side is for a language that the other is not known to be for.
    pub fn differs_in_language(&self) -> bool {
        let is_special = |own: &Terms, other: &Terms| {
            let language = (own.areas & Areas::LANGUAGES).ecosystems();
            let others = other.hint & Areas::LANGUAGES;
            !language.is_empty()
                && !other.areas.meets(Areas::LANGUAGES)
                && (others.is_empty() || !language.contains(others))
        };
        is_special(self.a, self.b) || is_special(self.b, self.a)
    }

    /// Whether two different values would apply to the same code. A value for one case beside a general
    /// one is an exception, unless the case is the nested file's own package.
    pub fn are_rivals(&self) -> bool {
        let is_nested = self.relation == Relation::Nested;
        let has = |terms: &Terms, dimension: Areas| terms.areas.meets(dimension);
        let is_listing = self.both(|terms| terms.force <= Force::Mentioned)
            && match self.relation {
                Relation::SameFile => true,
                _ => self.a.mixed || (self.b.mixed && !is_nested),
            };
        let are_sections = self.relation == Relation::SameFile
            && self.both(|terms| terms.topical)
            && !self.both(|terms| terms.force == Force::Absolute);
        (self.both(|terms| terms.narrowing == Narrowing::None) || self.is_inner_place())
            && has(self.a, Areas::SITUATIONS) == has(self.b, Areas::SITUATIONS)
            && (has(self.a, Areas::PARTS) == has(self.b, Areas::PARTS)
                || (is_nested && has(self.b, Areas::PARTS)))
            && !self.differs_in_language()
            && !is_listing
            && !are_sections
            && !self.is_tolerated()
    }

    /// Whether one side merely allows its value, and the other is no absolute rule against it.
    fn is_tolerated(&self) -> bool {
        let tolerates = |own: &Terms, other: &Terms| {
            own.force == Force::Allowed
                && (other.force != Force::Absolute || other.exception == Exception::Stated)
        };
        tolerates(self.a, self.b) || tolerates(self.b, self.a)
    }

    /// Whether an order, or a pick, falls under the other side's ban on the same thing.
    pub fn offends(&self, banning: usize) -> bool {
        let (ban, order) = if banning == 0 { (self.a, self.b) } else { (self.b, self.a) };
        let is_general = ban.narrowing == Narrowing::None || (banning == 1 && self.is_inner_place());
        let is_narrow = order.narrowing != Narrowing::None
            || order.areas.without(ban.areas).meets(Areas::SITUATIONS.without(Areas::TESTS));
        let situations = ban.areas.without(order.areas) & Areas::SITUATIONS;
        let is_excused = match ban.exception {
            Exception::Stated => is_narrow || order.force < Force::Plain || order.topical,
            _ => {
                ban.force <= Force::Advised
                    && (order.narrowing == Narrowing::Condition || order.force == Force::Allowed)
            }
        };
        let is_own_exception = order.force == Force::Allowed
            && (order.narrowing == Narrowing::Condition
                || (self.relation == Relation::SameFile && is_narrow));
        // "Testing" is as often the topic of a ban as its limit.
        let is_elsewhere = !situations.is_empty() && (situations != Areas::TESTS || is_narrow);
        is_general && !is_excused && !is_own_exception && !is_elsewhere
    }
}
