//! Claims on which module a symbol comes from.

use super::Sentence;
use super::scope::Scope;
use crate::claim::{Position, Terms};
use crate::prelude::*;
use crate::text::bare_code;

const SOURCE_FILES: [&str; 9] = [".ts", ".tsx", ".js", ".py", ".md", ".json", ".rs", ".go", ".rb"];

/// Returns whether the directive names a symbol's source.
pub(super) fn read(sentence: &mut Sentence<'_>, directive: &Directive<'_>) -> bool {
    let imports = directive.verb.is_some_and(|verb| verb.key == stem!("import") || verb.key == stem!("come"));
    if !imports && directive.sense() != Sense::Use {
        return false;
    }
    let Some((symbols, module)) = symbol_and_module(directive) else { return false };
    let is_relative = module.starts_with('.');
    let is_file = SOURCE_FILES.iter().any(|suffix| module.ends_with(suffix));
    if is_relative || is_file || module.contains([' ', '*', '<', '{']) {
        return false;
    }
    // What a symbol is used for does not change where it is from; the kind of file that imports it may.
    let is_where = |adjunct: &&[Token]| adjunct[0].starts_condition() || adjunct[0].is(stems!["in" "on"]);
    let label = if directive.form == Form::Order { &[] } else { directive.label };
    let label = label.iter().filter(|token| !token.is_code());
    let words =
        directive.adjuncts().filter(is_where).flatten().chain(label).filter(|token| token.is_specific());
    let mut scope = Scope::under(sentence.statement);
    scope.situation += words.sum();
    let force = if directive.form == Form::Order { directive.force } else { Force::Mentioned };
    let terms = Terms { force, areas: sentence.statement.frame.areas, ..sentence.terms(directive) };
    let is_symbol = |symbol: &&str| {
        !symbol.is_empty() && symbol.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
    };
    let before = sentence.claims.len();
    for symbol in symbols.split(',').map(bare_code).filter(is_symbol).take(8) {
        let case = if symbol.starts_with(char::is_uppercase) { "Import" } else { "source" };
        let position = Position::Code { value: module.into(), ban: directive.ban };
        let name = format!("source of `{symbol}`");
        sentence.push_scoped(Key::spelling(symbol).then(Key::stem(case)), scope, position, terms, &name);
    }
    sentence.claims.len() > before
}

/// "Import `cn` from `@/lib/utils`".
fn symbol_and_module<'a>(directive: &Directive<'a>) -> Option<(&'a str, &'a str)> {
    let own =
        if directive.tail.is_empty() && !directive.rejected { directive.shared } else { directive.tail };
    let source = adjuncts(own).find(|adjunct| adjunct[0].class == Class::From)?;
    let module =
        source[1..].iter().find(|token| token.class != Class::Filler).filter(|token| token.is_content())?;
    let is_named = module.is_code() || module.class == Class::Quotation;
    let words = directive.actor.iter().chain(directive.object);
    let mut named = words.filter(|token| token.is_specific() && !token.has(Trait::Sort));
    let symbol = named.next().filter(|symbol| symbol.is_code())?;
    (is_named && named.next().is_none()).then_some((symbol.text, module.text.trim_matches(['\'', '"'])))
}
