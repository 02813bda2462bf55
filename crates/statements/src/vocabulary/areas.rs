//! Where a statement applies: to which languages, which parts of a system and which situations.

use std::ops::{BitAnd, BitOr, BitOrAssign};

/// A set of languages, parts and situations. An empty set is "not said", which is not "nowhere".
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Areas(u64);

impl Areas {
    pub const NONE: Self = Self(0);
    pub const LANGUAGES: Self = Self(0xff_ffff);
    pub const PARTS: Self = Self(0xfff << 24);
    pub const SITUATIONS: Self = Self(0xffff << 36);
    const DIMENSIONS: [Self; 3] = [Self::LANGUAGES, Self::PARTS, Self::SITUATIONS];

    /// JavaScript and TypeScript, which share their tools.
    pub const JS: Self = Self(0b11);
    pub const PYTHON: Self = Self(1 << 2);
    pub const RUST: Self = Self(1 << 3);
    pub const GO: Self = Self(1 << 4);
    pub const JVM: Self = Self(0b111 << 5);
    pub const RUBY: Self = Self(1 << 8);
    pub const TESTS: Self = Self(1 << 36);

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }

    pub fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    /// In some dimension both say something, and they have nothing in common there.
    pub fn is_apart_from(self, other: Self) -> bool {
        let differ =
            |dimension| self.meets(dimension) && other.meets(dimension) && !self.meets(other & dimension);
        Self::DIMENSIONS.into_iter().any(differ)
    }

    /// `self`, with `fallback` filling in each dimension that it says nothing about.
    pub fn or(self, fallback: Self) -> Self {
        let unsaid = Self::DIMENSIONS.into_iter().filter(|dimension| !self.meets(*dimension));
        unsaid.fold(self, |all, dimension| all | fallback & dimension)
    }

    /// The same, but situations add up.
    pub fn within(self, outer: Self) -> Self {
        self.or(outer) | outer & Self::SITUATIONS
    }

    /// Widens each language to those that share its tools.
    pub fn ecosystems(self) -> Self {
        [Self::JS, Self::JVM].into_iter().filter(|group| self.meets(*group)).fold(self, BitOr::bitor)
    }

    /// Every area with the words that name it.
    pub fn named() -> impl Iterator<Item = (Self, &'static str)> {
        let dimension = |names: &'static [&'static str], first: usize| {
            names.iter().enumerate().map(move |(at, words)| (Self(1 << (first + at)), *words))
        };
        dimension(LANGUAGES, 0).chain(dimension(PARTS, 24)).chain(dimension(SITUATIONS, 36))
    }
}

const LANGUAGES: &[&str] = &[
    "javascript js jsx .js .jsx mjs",
    "typescript ts tsx .ts .tsx",
    "python py .py django fastapi flask pep",
    "rust rs .rs cargo",
    "go golang .go",
    "java .java jvm",
    "kotlin kt .kt",
    "scala groovy",
    "ruby rb .rb rails",
    "c cpp c++",
    "csharp c# dotnet",
    "swift",
    "php laravel",
    "dart flutter elixir lua",
    "shell bash sh .sh zsh",
    "yaml yml .yml .yaml",
    "json .json",
    "markdown md .md mdx",
    "sql .sql",
    "css scss .css",
    "html .html xml",
    "makefile",
    "toml .toml",
    "terraform hcl protobuf proto graphql dockerfile",
];

const PARTS: &[&str] = &[
    "backend server api",
    "frontend client web webapp ui browser",
    "mobile ios android",
    "desktop electron",
    "cli",
    "docs website",
    "database db migration",
    "infra infrastructure",
    "worker",
    "sdk",
];

const SITUATIONS: &[&str] = &[
    "test spec mock stub fixture snapshot assertion",
    "e2e",
    "integration",
    "production prod",
    "staging",
    "ci",
    "legacy",
    "release publishing deployment deploy",
    "debugging troubleshooting",
    "docker container",
    "windows powershell",
    "macos mac osx",
    "linux ubuntu debian wsl",
    "prototype experiment benchmark",
];

impl BitOr for Areas {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Areas {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl BitAnd for Areas {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}
