//! Takes brackets out of a sentence, so that they do not come between a ban and its condition.

use crate::prelude::*;

/// The sentence with each bracket that limits it worked in, and every other bracket moved to the end, behind
/// its opening mark. `None` if it has no brackets, or is a question.
pub(crate) fn move_asides<'a>(sentence: &[Token<'a>]) -> Option<Vec<Token<'a>>> {
    let mut open = sentence.iter().position(|token| token.class == Class::Open)?;
    sentence.last().filter(|last| last.class != Class::Question)?;
    let (mut main, mut asides, mut rest) = (Vec::with_capacity(sentence.len()), Vec::new(), sentence);
    loop {
        main.extend(rest[..open].iter().filter(|token| token.class != Class::Stop));
        let Some((bracket, after)) = rest[open..].split_first() else { break };
        let inner = &after[..inner_length(after)];
        rest = after.get(inner.len() + 1..).unwrap_or_default();
        let joined_by = |class| [Token { class, ..*bracket }].into_iter().chain(inner.iter().copied());
        match inner.first().map(|first| first.class) {
            None | Some(Class::Example) => {}
            Some(Class::Preposition | Class::Only | Class::Or | Class::Hedge) => main.extend(inner),
            Some(_) if inner[0].starts_condition() => main.extend(inner),
            Some(Class::Not | Class::Never | Class::Contrast) if inner.len() <= 6 => {
                main.extend(joined_by(Class::Comma))
            }
            Some(_) if is_scope(inner) => main.extend(joined_by(Class::Preposition)),
            Some(_) => asides.extend(joined_by(Class::Open)),
        }
        open = rest.iter().position(|token| token.class == Class::Open).unwrap_or(rest.len());
    }
    main.append(&mut asides);
    Some(main)
}

fn inner_length(tokens: &[Token<'_>]) -> usize {
    let mut depth = 1;
    let closes = |token: &Token| {
        depth += i32::from(token.class == Class::Open) - i32::from(token.class == Class::Close);
        depth == 0
    };
    tokens.iter().position(closes).unwrap_or(tokens.len())
}

/// Whether a bracket says where the sentence holds: "(Python)", "(legacy tests)", "(variables, functions)".
fn is_scope(inner: &[Token<'_>]) -> bool {
    let names_scope =
        |token: &Token| !token.word.areas.is_empty() || token.has(Trait::Sort) || token.class == Class::Only;
    inner.len() <= 4 && inner.iter().any(|token| !token.is_code() && names_scope(token))
}
