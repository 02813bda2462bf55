//! The words before a verb, which say whether a clause orders, bans, allows or only describes.

use crate::prelude::*;

/// What "you must never", "try to avoid" or "is not allowed" comes to.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Head {
    /// How many tokens it takes.
    pub length: usize,
    pub ban: bool,
    /// `None` if no word makes this an order.
    pub force: Option<Force>,
    /// The next word is a verb, known or not.
    pub expects_verb: bool,
    /// It is the verb: "avoid", "prefer".
    pub is_verb: bool,
    pub has_modal: bool,
    pub has_be: bool,
    pub has_article: bool,
    /// Starts with "it is" or "this is".
    pub has_pointer: bool,
    /// Ends in "forbidden", "required" or the like.
    pub has_verdict: bool,
    /// Neither an order nor a ban: "need not", "was", "not always".
    pub void: bool,
}

impl Head {
    pub fn read(tokens: Phrase<'_>) -> Self {
        let mut head = Self::default();
        let mut ceiling = Force::Absolute;
        let mut previous = Class::Filler;
        for (at, token) in tokens.iter().enumerate() {
            let next = tokens.get(at + 1).map(|next| next.class);
            match token.class {
                Class::Filler | Class::Instead => {
                    // "Don't just test this" asks for more, and "never a class" has no verb.
                    head.void |= previous == Class::Not && token.is(stems!["just" "simply"]);
                    head.has_article |= token.is_article();
                    head.expects_verb &= !token.is_article();
                }
                Class::Ensure => head.expects_verb = false,
                Class::When if previous == Class::Ensure => {}
                Class::Pointer if next == Some(Class::Be) && at == 0 => head.has_pointer = true,
                Class::Person | Class::Do => head.expects_verb = true,
                Class::To if at > 0 => head.expects_verb = true,
                Class::Be => head.has_be = true,
                Class::Past => head.void = true,
                Class::Hedge => {
                    ceiling = Force::Advised;
                    head.raise(Force::Advised);
                }
                Class::Not => {
                    let is_firm = matches!(previous, Class::Do | Class::Must | Class::May);
                    head.negate(if is_firm { Force::Absolute } else { Force::Plain });
                }
                Class::Never => {
                    head.negate(Force::Absolute);
                    head.expects_verb = true;
                }
                Class::No => {
                    // "There are no classes".
                    head.void |= head.has_be && !head.has_modal;
                    head.has_be &= !head.has_modal;
                    head.expects_verb &= !head.has_modal;
                    head.negate(Force::Plain);
                }
                Class::Avoid => {
                    head.negate(Force::Advised);
                    (head.is_verb, head.expects_verb) = (true, false);
                }
                Class::Neglect => head.ban = !head.ban,
                Class::Only if head.has_article => {}
                Class::Always | Class::Only => {
                    head.void |= head.ban && previous == Class::Not;
                    head.expects_verb |= token.class == Class::Always;
                    head.raise(Force::Absolute);
                }
                Class::Must | Class::Should | Class::May => {
                    head.void |= head.ban && previous == Class::Not;
                    head.has_modal = true;
                    head.expects_verb = true;
                    head.raise(match token.class {
                        Class::Must => Force::Absolute,
                        Class::Should => Force::Plain,
                        _ => Force::Allowed,
                    });
                }
                Class::Prefer => {
                    (head.is_verb, head.expects_verb) = (true, false);
                    head.raise(Force::Advised);
                }
                class if is_verdict(class) && (head.has_be || ends_phrase(tokens, at)) => {
                    head.take_verdict(class)
                }
                _ => break,
            }
            if token.class != Class::Filler {
                previous = token.class;
            }
            head.length = at + 1;
        }
        head.void |= head.ban && tokens.get(head.length).is_some_and(|verb| verb.key == stem!("need"));
        head.force = head.force.map(|force| force.min(ceiling));
        head
    }

    fn raise(&mut self, force: Force) {
        self.force = self.force.max(Some(force));
    }

    fn negate(&mut self, force: Force) {
        self.ban = !self.ban;
        self.raise(force);
    }

    fn take_verdict(&mut self, verdict: Class) {
        self.has_verdict = true;
        match verdict {
            Class::Allowed => self.raise(Force::Allowed),
            Class::Preferred if self.ban => self.force = Some(Force::Advised),
            Class::Preferred => self.raise(Force::Advised),
            _ if self.ban => self.void = true,
            Class::Required => self.raise(Force::Plain),
            Class::Discouraged => self.negate(Force::Advised),
            _ => self.negate(Force::Plain),
        }
    }
}

pub(super) fn is_verdict(class: Class) -> bool {
    use Class::{Allowed, Discouraged, Forbidden, Preferred, Required};
    matches!(class, Forbidden | Discouraged | Required | Preferred | Allowed)
}

/// Tells "tabs forbidden" from "forbidden words".
pub(super) fn ends_phrase(tokens: Phrase<'_>, at: usize) -> bool {
    tokens.get(at + 1).is_none_or(|next| !next.is_content())
}
