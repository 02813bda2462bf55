//! Claims from command lines: a file that says to run `npm install` has picked npm.

use super::Sentence;
use super::scope::Scope;
use crate::claim::{Position, Terms};
use crate::grammar::Tone;
use crate::prelude::*;
use crate::vocabulary::{Family, FamilyKind, LAUNCHERS, Lexicon, Membership, PROJECT_SUBCOMMANDS};

/// Reads a line of a shell block. `directory` is where its earlier lines have gone.
pub(super) fn read_line(sentence: &mut Sentence<'_>, line: &str, directory: &mut Key) {
    if matches!(sentence.statement.frame.tone, Tone::Plain | Tone::Wanted(_)) {
        let directive = Directive { force: Force::Shown, ..Directive::default() };
        claim(sentence, &directive, line, directory, Key::NONE);
    }
}

/// Reads the code spans that a directive gives to be run.
pub(super) fn read_spans(sentence: &mut Sentence<'_>, directive: &Directive<'_>) {
    let is_command = |token: &&Token| token.is_command();
    let mut commands = directive.object.iter().chain(directive.tail).filter(is_command).peekable();
    if commands.peek().is_none()
        // "Never run `pnpm add`" bans one command, and not the tool.
        || directive.ban
        || directive.has(Class::If)
        || directive.has(Class::Except)
        || directive.lead.first().is_some_and(|first| first.key == stem!("without"))
    {
        return;
    }
    // A command in a description may be what someone else runs, or what goes wrong.
    let stands_alone = directive.object.iter().any(Token::is_command)
        && directive.object.iter().all(|token| !token.is_content() || token.is_code());
    let is_given = match directive.form {
        Form::Order => !directive.actor.iter().any(Token::is_specific),
        Form::Fragment | Form::Label => stands_alone,
        Form::Guess | Form::Fact => false,
    };
    if !is_given {
        return;
    }
    let is_place = |phrase: &&[Token]| phrase.iter().any(Token::names_place);
    let places =
        directive.adjuncts().filter(|adjunct| adjunct[0].class != Class::To).filter(is_place).flatten();
    let mut directory = places.filter(|token| token.is_specific() && !is_command(token)).sum();
    let situation = directive.tokens().filter(|token| token.names_situation()).sum();
    let is_firm = directive.form == Form::Order
        && ((directive.marked && !directive.has_unknown_verb()) || directive.sense() == Sense::Use);
    let force = if is_firm { directive.force } else { Force::Shown };
    for command in commands {
        claim(sentence, &Directive { force, ..*directive }, command.text, &mut directory, situation);
    }
}

fn claim(
    sentence: &mut Sentence<'_>,
    directive: &Directive<'_>,
    line: &str,
    directory: &mut Key,
    situation: Key,
) {
    let vocabulary = sentence.vocabulary;
    // Bounded, since each part makes claims that are then compared with one another.
    for command in line.split(['&', ';']).filter(|command| !command.is_empty()).take(8) {
        let mut words = [""; 8];
        let given = command.split_ascii_whitespace().skip_while(|word| *word == "$" || word.contains('='));
        words.iter_mut().zip(given).for_each(|(slot, word)| *slot = word);
        if words[0] == "cd" {
            *directory = Key::stem(words[1]);
            continue;
        }
        let frame = sentence.statement.frame;
        let place = if directory.is_none() { frame.place } else { *directory };
        let scope = Scope { situation: situation + frame.situation, place, ..Scope::default() };
        let launchers = words.iter().take(2).take_while(|word| LAUNCHERS.contains(word)).count();
        for start in 0..=launchers {
            for tool in tools(&vocabulary.lexicon, &words[start..]) {
                let family = &vocabulary.families[tool.family];
                // The pip of `uv pip` is uv's, and that of `python -m pip` is not.
                let is_own_command = start == 0 || words[start - 1] == "-m";
                let is_used =
                    !family.installs() || (is_own_command && acts_on_project(&words[start..], directive));
                if family.kind != FamilyKind::Style && !tool.needs_cue && is_used {
                    let force = directive.force.min(force_of_running(family));
                    let terms = Terms { force, ..sentence.terms_on(directive, &family.topic) };
                    let position = Position::choice(tool.family, tool.members, false);
                    sentence.push_scoped(family.topic.key, scope, position, terms, "");
                }
            }
        }
    }
}

/// The most that an order to run a tool can weigh. Two linters can both be run, whereas two package
/// managers undo each other's work.
pub(super) fn force_of_running(family: &Family) -> Force {
    if family.installs() { Force::Absolute } else { Force::Plain }
}

/// The tools that the first word of a command names, alone or with its second.
fn tools<'v>(lexicon: &'v Lexicon, words: &[&'v str]) -> impl Iterator<Item = &'v Membership> + use<'v> {
    let program = words[0].trim_start_matches("./");
    let stem = Key::stem(program);
    let single = lexicon.get(stem);
    let pair = single.filter(|word| word.continues).and_then(|_| lexicon.get(stem.then(Key::stem(words[1]))));
    let word = pair.filter(|pair| !pair.memberships.is_empty()).or(single);
    word.into_iter().flat_map(|word| &word.memberships).filter(move |tool| tool.fits(program))
}

/// Tells `npm install` and `npm run dev` from `npm publish`, `npm i -g x` and `pip install our-library`.
fn acts_on_project(words: &[&str], directive: &Directive<'_>) -> bool {
    let has = |flags: &[&str]| words.iter().any(|word| flags.contains(word));
    if has(&["-g", "--global", "global", "--user"]) {
        return false;
    }
    if has(&["--filter", "-F", "-r", "workspace"]) {
        return true;
    }
    let argument = words[2..].iter().find(|word| !word.is_empty() && !word.starts_with('-'));
    match (words[1], argument) {
        ("install" | "i" | "add", Some(package)) => {
            package.starts_with(['<', '.'])
                || has(&["-D", "-e", "--save-dev", "--dev"])
                || directive.force > Force::Shown
        }
        // Bun runs a file as Node does, whatever installed the packages.
        ("run", Some(script)) if words[0] == "bun" => !script.contains(['.', '/']),
        ("", _) => words[0] == "yarn",
        (subcommand, _) => PROJECT_SUBCOMMANDS.contains(&subcommand.split(':').next().unwrap_or_default()),
    }
}
