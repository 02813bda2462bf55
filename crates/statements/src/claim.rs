//! What is kept of a statement: enough to compare it with another, and to say how they differ.

use std::fmt;
use std::hash::BuildHasher;
use std::ops::Range;

use rustc_hash::FxBuildHasher;

use crate::grammar::{Departure, Force};
use crate::key::Key;
use crate::vocabulary::Areas;

/// One position that a statement takes on one subject. A sentence can make several.
#[derive(Clone, Debug)]
pub struct Claim {
    /// The sentence or command line, in bytes.
    pub span: Range<usize>,
    /// Only claims with the same subject can clash.
    pub subject: u64,
    /// Claims with the same subject and stance are interchangeable, and never clash with each other.
    pub stance: u64,
    pub(crate) position: Position,
    pub(crate) terms: Terms,
    /// The subject in words, where the vocabulary has no name for it. Of two opposite orders only the
    /// ban has one, since orders far outnumber bans.
    pub(crate) name: Box<str>,
}

/// What a claim says of its subject.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Position {
    Order(Order),
    /// Sets of a family's members, as bits.
    Choice {
        family: usize,
        chosen: u64,
        banned: u64,
    },
    Number {
        thousandths: u64,
        bound: Bound,
    },
    Version {
        slot: usize,
        range: Versions,
        /// The code has to work on these, whichever version is used.
        supported: bool,
    },
    /// A value that is a piece of code, such as the module that a symbol comes from.
    Code {
        value: Box<str>,
        ban: bool,
    },
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Order {
    pub ban: bool,
    /// A tool may do it: the ban is only on doing it by hand, or the order does not say who does it.
    pub leaves_tools: bool,
    /// The rejected side of "a, not b", or a bad example.
    pub rejected: bool,
    /// The subject is code, which belongs to one language whether or not that is said.
    pub is_code: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Bound {
    Exactly,
    AtMost,
    AtLeast,
}

/// The versions from `low` up to but not including `high`, each packed as major, minor and patch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Versions {
    pub low: u64,
    pub high: u64,
}

/// How firmly a claim is made, where it applies, and what exceptions it has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Terms {
    pub force: Force,
    pub narrowing: Narrowing,
    pub exception: Exception,
    pub departure: Departure,
    /// Nested files may differ: the statement excepts a path, or its file lets them win.
    pub lets_nested_differ: bool,
    /// Its file as a whole says that it wins over the files further out.
    pub overrides_outer: bool,
    /// Under a heading or label with a subject of its own.
    pub topical: bool,
    /// The words of that subject. Only absolute statements keep them.
    pub topic: Key,
    /// That subject may be a case that the statement is limited to.
    pub is_case: bool,
    /// Words beside it may limit it in a way that is not understood.
    pub unsure: bool,
    /// The tool is only shown or mentioned, in a file that also picks one of its rivals.
    pub mixed: bool,
    /// Where the statement says that it applies.
    pub areas: Areas,
    /// Where the rest of its file suggests that it applies.
    pub hint: Areas,
}

/// What a statement says that the subject of this claim leaves out.
///
/// "Mock the database in tests" makes one claim on mocking the database in tests, and a narrowed one on
/// mocking it at all. So "never mock the database" has the same subject as the second, and conditions
/// never need to be compared with each other.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Narrowing {
    #[default]
    None,
    /// A package or directory, which may be the one that the file is in.
    Package,
    /// "in tests", "for pages".
    Scope,
    /// "when the schema changes".
    Condition,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Exception {
    #[default]
    None,
    /// "unless asked", which another instruction does not satisfy.
    OnRequest,
    Stated,
}

impl Claim {
    pub(crate) fn new(
        span: Range<usize>,
        subject: Key,
        position: Position,
        terms: Terms,
        name: String,
    ) -> Self {
        Self { span, subject: subject.0, stance: 0, position, terms, name: name.into_boxed_str() }
    }

    /// Whether it forbids its subject.
    pub fn is_ban(&self) -> bool {
        matches!(self.position, Position::Order(Order { ban: true, .. }) | Position::Code { ban: true, .. })
    }

    /// Whether it says always, never, must, only or do not, with no exception and nothing that may limit it.
    /// Only two such claims make an absolute [`Clash`](crate::Clash).
    pub fn is_absolute(&self) -> bool {
        self.terms.is_absolute()
    }

    /// Sets `stance`, once nothing else will change.
    pub(crate) fn seal(&mut self) {
        self.stance = FxBuildHasher.hash_one((&self.position, &self.terms));
    }
}

impl Terms {
    pub fn is_absolute(&self) -> bool {
        self.force == Force::Absolute
            && !self.unsure
            && self.exception == Exception::None
            && self.narrowing == Narrowing::None
    }
}

impl Position {
    pub fn choice(family: usize, members: u64, ban: bool) -> Self {
        let (chosen, banned) = if ban { (0, members) } else { (members, 0) };
        Self::Choice { family, chosen, banned }
    }
}

impl Versions {
    /// The width of one major version.
    pub const MAJOR: u64 = Self::PART.pow(2);
    const PART: u64 = 10_000;

    /// Every version that starts with these numbers: "3.12" is 3.12.0 up to 3.13.0.
    pub fn starting(text: &str) -> Option<Self> {
        let (mut low, mut step) = (0, Self::PART.pow(3));
        for part in text.trim_start_matches('v').split('.').take(3) {
            step /= Self::PART;
            low += step * part.parse::<u64>().ok().filter(|&part| part < Self::PART)?;
        }
        Some(Self { low, high: low + step })
    }

    pub fn hull(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    pub fn meets(self, other: Self) -> bool {
        self.low < other.high && other.low < self.high
    }

    fn write(version: u64, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (minor, patch) = (version / Self::PART % Self::PART, version % Self::PART);
        write!(out, "{}", version / Self::PART.pow(2))?;
        match (minor, patch) {
            (0, 0) => Ok(()),
            (_, 0) => write!(out, ".{minor}"),
            _ => write!(out, ".{minor}.{patch}"),
        }
    }
}

impl fmt::Display for Versions {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.low == 0 {
            out.write_str("below ")?;
            return Self::write(self.high, out);
        }
        Self::write(self.low, out)?;
        if self.high == u64::MAX {
            out.write_str(" or later")
        } else if [1, Self::PART, Self::PART.pow(2)].contains(&(self.high - self.low)) {
            Ok(())
        } else {
            out.write_str(" to below ")?;
            Self::write(self.high, out)
        }
    }
}
