//! The package scripts, make targets and just recipes that a line of shell runs.

use std::ops::Range;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Runner {
    Package,
    Make,
    Just,
}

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
const FLAGS_WITH_VALUE: &str = "--filter -F -C --dir --prefix --cwd --workspace workspace -f --justfile -j";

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
    let (runner, name, is_script) = match (program, &plain[..]) {
        // With more plain words it is a sentence: "make sure that".
        ("make", &[target]) if !words.contains(&"-f") => (Runner::Make, target, true),
        ("just", &[recipe] | &[recipe, _]) if words[0] == recipe => (Runner::Just, recipe, true),
        ("make" | "just", _) => return None,
        _ if words.contains(&"--if-present") => return None,
        ("npm" | "pnpm", &["run" | "run-script", script, ..]) | ("npm", &[script @ "test", ..]) => {
            (Runner::Package, script, true)
        }
        (_, &["run", script, ..]) => (Runner::Package, script, is_known(script)),
        ("npm", _) | ("bun", &["test" | "build", ..]) => return None,
        (_, &[script, ..]) if !is_among(script, BUILT_IN) => (Runner::Package, script, is_known(script)),
        _ => return None,
    };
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
