//! The package scripts, make targets and just recipes that a line of shell runs.

use std::sync::LazyLock;

use crate::prelude::*;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Runner {
    Package,
    Make,
    Just,
}

#[derive(Clone)]
pub struct Command {
    pub runner: Runner,
    pub name: String,
    pub span: Range<usize>,
    /// It runs in another directory or workspace, so any manifest may define it.
    pub is_elsewhere: bool,
    /// False where the name may as well be that of a program, as in `pnpm vitest`.
    pub is_script: bool,
    /// It is taken for a script only because many projects have one of that name.
    pub is_customary: bool,
}

/// Names that scripts often have, and programs and the package managers' own commands do not.
const SCRIPTS: &str = "build dev e2e format lint test typecheck type-check";
const BUILT_IN: &str =
    "add audit ci create dlx exec i init install link list outdated pack publish remove update version why x";
const FLAGS_WITH_VALUE: &str = "--filter -F -C --dir --directory --prefix --cwd --workspace workspace -j";
/// After any other option, the next word may be its value as well as the name.
const FLAGS_WITHOUT_VALUE: &str =
    "-r --recursive -s --silent -w --workspaces --workspace-root --parallel --stream -k -B -n";

fn is_among(word: &str, words: &str) -> bool {
    words.split(' ').any(|known| known == word)
}

/// `has_moved` says whether a `cd` came before, and is set by one in this line.
pub fn find(line: &str, span: &Range<usize>, has_moved: &mut bool) -> Vec<Command> {
    let parts = line.split(['&', ';', '|']).filter(|_| line.contains(' '));
    parts.filter_map(|part| parse(part, span, has_moved)).collect()
}

fn parse(text: &str, span: &Range<usize>, has_moved: &mut bool) -> Option<Command> {
    let mut words = text.split_whitespace().skip_while(|word| *word == "$" || word.contains('='));
    let program = words.next()?;
    *has_moved |= matches!(program, "cd" | "(cd" | "pushd");
    if !matches!(program, "npm" | "pnpm" | "yarn" | "bun" | "make" | "just") {
        return None;
    }
    let words: Vec<&str> = words.take_while(|word| *word != "--").collect();
    let takes_value = |word: &str| is_among(word, FLAGS_WITH_VALUE) || word == "-w" && program == "npm";
    let is_plain = |at: usize| {
        let is_value = at.checked_sub(1).is_some_and(|before| takes_value(words[before]));
        !words[at].starts_with('-') && !words[at].contains('=') && !takes_value(words[at]) && !is_value
    };
    let plain: Vec<&str> = (0..words.len()).filter(|&at| is_plain(at)).map(|at| words[at]).collect();
    let is_known = |name: &str| name.contains(':') || is_among(name, SCRIPTS);
    let names_makefile =
        |word: &&str| ["-f", "--file", "--makefile"].iter().any(|flag| word.starts_with(flag));
    let (runner, name, is_script) = match (program, &plain[..]) {
        ("make", _) if words.iter().any(names_makefile) => return None,
        // With more plain words it is a sentence: "make sure that".
        ("make", &[target]) => (Runner::Make, target, true),
        ("just", &[recipe] | &[recipe, _]) if words[0] == recipe => (Runner::Just, recipe, true),
        ("make" | "just", _) => return None,
        _ if words.contains(&"--if-present") => return None,
        // These run without being defined.
        (_, &["run" | "run-script", "env" | "restart", ..]) => return None,
        ("npm" | "pnpm", &["run" | "run-script", script, ..]) | ("npm", &[script @ "test", ..]) => {
            (Runner::Package, script, true)
        }
        (_, &["run", script, ..]) => (Runner::Package, script, is_known(script)),
        ("npm", _) | ("bun", &["test" | "build", ..]) => return None,
        (_, &[script, ..]) if !is_among(script, BUILT_IN) => (Runner::Package, script, is_known(script)),
        _ => return None,
    };
    let is_unknown = |word: &&str| {
        word.starts_with('-')
            && !word.contains('=')
            && !takes_value(word)
            && !is_among(word, FLAGS_WITHOUT_VALUE)
            && !word.starts_with("-j")
    };
    if words.iter().take_while(|word| **word != name).any(is_unknown) {
        return None;
    }
    let is_name = name.chars().all(|c| c.is_ascii_alphanumeric() || "_-:".contains(c))
        && !name.ends_with([':', '-'])
        && name.contains(|c: char| c.is_ascii_lowercase());
    let is_elsewhere = *has_moved || words.iter().any(|word| word.starts_with('-') || *word == "workspace");
    let is_customary = runner == Runner::Package && plain[0] == name && is_among(name, SCRIPTS);
    is_name.then(|| Command {
        runner,
        name: name.into(),
        span: span.clone(),
        is_elsewhere,
        is_script,
        is_customary,
    })
}

const HEDGES: &str = "e.g eg example examples such like say instance create creates created creating new \
    generate generates generated output outputs emits produces writes written never not \
    no don't don’t doesn't avoid without instead removed deleted renamed moved former \
    formerly old previously was were retired gone replaced optional if planned future \
    todo will would gitignored ignored wrong bad ❌ repo upstream once while until";

/// Whether the words around a command say that it is an example, is yet to be made, or must not exist.
pub fn is_hedged(source: &str, span: &Range<usize>) -> bool {
    let near =
        source.floor_char_boundary(span.start.saturating_sub(160))..source.ceil_char_boundary(span.end + 100);
    let (before, after) = (&source[near.start..span.start], &source[span.end..near.end]);
    let starts =
        ["\n\n", "\n\r\n", "\n-", "\n*", "\n|", "\n#", "\n  -"].iter().filter_map(|mark| before.rfind(mark));
    let ends = ["\n", ". "].iter().filter_map(|mark| after.find(mark));
    let sentence = before.rmatch_indices(". ").map(|(at, _)| at).find(|&at| !before[..at].ends_with("e.g"));
    let around =
        [&before[starts.chain(sentence).max().unwrap_or(0)..], &after[..ends.min().unwrap_or(after.len())]];
    let mut words = around.iter().flat_map(|text| text.split_whitespace()).filter(|word| !word.contains('`'));
    static ALL: LazyLock<FxHashSet<&str>> = LazyLock::new(|| HEDGES.split(' ').collect());
    words.any(|word| {
        ALL.contains(&*word.trim_matches(|c: char| c.is_ascii_punctuation()).to_ascii_lowercase())
    })
}
