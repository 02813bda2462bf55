//! What headings, lead-ins, labels and table headers say about the statements under them.

use super::cases;
use super::departure::Departure;
use super::directive::{Force, Phrase, Verb, adjuncts};
use super::lapse;
use crate::key::{Key, stem};
use crate::text::{Token, areas_of};
use crate::vocabulary::{Areas, Class, Sense, Trait};

/// How to take a statement that does not itself say whether it is an order or a ban.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum Tone {
    #[default]
    Plain,
    Wanted(Force),
    Banned(Force),
    /// It may be a mistake, a piece of history or an option. Only explicit orders count.
    Unsure,
}

/// What the text above a statement says about it. A "title" here is any such text: a heading, a line that
/// introduces a list, a label before a colon, or the header of a column.
#[derive(Clone, Copy, Debug, Default, Hash)]
pub(crate) struct Frame {
    pub tone: Tone,
    /// The verb of "Never edit:".
    pub verb: Option<Verb<'static>>,
    pub areas: Areas,
    /// What the document's title suggests, which is less sure than `areas`.
    pub hint: Areas,
    /// "When deploying", "For reports".
    pub situation: Key,
    /// "Before committing", which says when to act and not what to act on.
    pub moment: Key,
    /// A package or directory.
    pub place: Key,
    pub departure: Departure,
    /// A path is excepted, and may have instructions of its own.
    pub excepts_path: bool,
    /// The text is out of force: "Old rules".
    pub lapsed: bool,
    /// The nearest title's own subject, which "Rules" and "Style" are not.
    pub topic: Key,
    /// A title above may name a case, as "Hotfixes" does and "Security" does not.
    pub is_case: bool,
    /// A sentence nearby may limit the orders here, in a way that is not understood.
    pub unsure: bool,
    /// The nearest words above, which can name the role or setting that a bare value is for.
    pub cues: Cues,
}

/// The latest few words, each as half of its key, since a frame is copied for every sentence.
#[derive(Clone, Copy, Debug, Default, Hash)]
pub(crate) struct Cues([u32; Self::MOST]);

impl Cues {
    const MOST: usize = 6;

    fn push(&mut self, key: Key) {
        let [a, b, c, d, e, _] = self.0;
        self.0 = [key.0 as u32, a, b, c, d, e];
    }

    /// How far back a word is.
    pub fn position(&self, key: Key) -> Option<usize> {
        self.0.iter().position(|&cue| cue == key.0 as u32)
    }

    pub fn sum(&self) -> Key {
        self.0.iter().map(|&cue| Key(cue.into())).sum()
    }
}

impl Frame {
    /// The frame under a document's title, which mostly names the project.
    pub(super) fn under_title(&self, title: Phrase<'_>) -> Self {
        let inner = self.under(title);
        let (areas, tone) = if inner.topic.is_none() {
            (inner.areas & Areas::LANGUAGES, inner.tone)
        } else {
            (Areas::NONE, Tone::Plain)
        };
        Self {
            tone,
            areas,
            hint: inner.areas.without(Areas::SITUATIONS),
            place: Key::NONE,
            situation: Key::NONE,
            topic: Key::NONE,
            is_case: false,
            ..inner
        }
    }

    /// The frame under a heading, a lead-in or a label.
    pub(super) fn under(&self, title: Phrase<'_>) -> Self {
        let mut frame = *self;
        frame.areas = areas_of(title).within(self.areas);
        frame.departure = self.departure.max(Departure::of(title));
        frame.lapsed |= lapse::introduces_lapsed(title);
        let topic: Key = title.iter().filter(|token| is_subject(token)).map(|token| token.key).sum();
        if !topic.is_none() {
            frame.topic = topic;
        }
        if cases::titles_case(title) {
            frame.is_case = true;
            frame.topic = title.iter().filter(|token| token.is_content()).map(|token| token.key).sum();
        }
        for token in title.iter().filter(|token| token.is_content()).take(Cues::MOST) {
            frame.cues.push(token.key);
        }
        if let Some(place) = place_of(title) {
            frame.place = place;
        }
        let head = head_length(title);
        if let Some((tone, verb)) = tone_of(title, &title[..head]) {
            (frame.tone, frame.verb) = (tone, verb.map(Verb::lasting));
        }
        for adjunct in adjuncts(&title[head..]) {
            let narrows = |token: &&Token| token.is_specific() && !token.word.areas.meets(Areas::LANGUAGES);
            let words = adjunct.iter().filter(narrows);
            match adjunct[0].class {
                Class::Sequence => frame.moment += words.map(|token| token.key).sum::<Key>() + adjunct[0].key,
                Class::If | Class::Except => frame.situation += adjunct.iter().map(|token| token.key).sum(),
                Class::Preposition if adjunct[0].key == stem!("for") && cases::names_others(adjunct) => {
                    frame.situation += adjunct.iter().map(|token| token.key).sum();
                    frame.lapsed |= head == 0;
                }
                Class::When | Class::Preposition => {
                    frame.situation += words
                        .filter(|token| !token.has(Trait::Title) && !token.is_everyday_work())
                        .map(|token| token.key)
                        .sum();
                }
                _ => {}
            }
        }
        frame
    }

    /// This frame, limited to where `inner` applies. The tone of `inner` is left behind.
    pub(super) fn scoped_as(&self, inner: &Self) -> Self {
        Self { tone: self.tone, verb: self.verb, cues: self.cues, ..*inner }
    }

    /// Whether a title does nothing but say how to take what follows, as "Don't" and "Bad" do.
    pub(super) fn is_only_tone(title: Phrase<'_>) -> bool {
        let is_toned = |token: &Token| !token.is_content() | token.has(Trait::Bad) | token.has(Trait::Good);
        let head = head_length(title);
        title.iter().any(is_toned)
            && matches!(tone_of(title, &title[..head]), Some((Tone::Banned(_) | Tone::Wanted(_), _)))
    }
}

/// How much of a title comes before its first preposition. That of "what to avoid" does not count.
fn head_length(title: Phrase<'_>) -> usize {
    title.iter().position(|token| token.starts_adjunct() && token.class != Class::To).unwrap_or(title.len())
}

/// A word that no other field of a frame accounts for.
fn is_subject(token: &Token<'_>) -> bool {
    token.is_specific()
        && token.class != Class::Number
        && token.word.areas.is_empty()
        && ![Trait::Title, Trait::Bad, Trait::Good].iter().any(|&property| token.word.has(property))
}

fn place_of(title: Phrase<'_>) -> Option<Key> {
    if let Some(path) = title.iter().find(|token| token.is_path()) {
        return Some(path.key);
    }
    let names_place =
        |pair: &&[Token]| pair[1].has(Trait::Location) && pair[0].is_specific() && !pair[0].has(Trait::Title);
    title
        .windows(2)
        .find(names_place)
        .filter(|pair| !pair[0].word.areas.meets(Areas::LANGUAGES))
        .map(|pair| pair[0].key)
}

/// `head` is the title up to its first preposition.
fn tone_of<'a>(title: Phrase<'_>, head: Phrase<'a>) -> Option<(Tone, Option<&'a Token<'a>>)> {
    let (mut against, mut favour, mut unsure) = (None, None, false);
    for (at, token) in title.iter().enumerate() {
        let previous = at.checked_sub(1).map(|at| title[at].class);
        let is_negated =
            title.get(at + 1).is_some_and(|next| matches!(next.class, Class::Not | Class::Never));
        match token.class {
            Class::Not if matches!(previous, Some(Class::Do | Class::Must)) => {
                against = Some(Force::Absolute)
            }
            Class::Never => against = Some(Force::Absolute),
            Class::Avoid | Class::Discouraged => against = against.max(Some(Force::Advised)),
            Class::Not | Class::No | Class::Forbidden | Class::Cross => {
                against = against.max(Some(Force::Plain))
            }
            Class::Always | Class::Must if !is_negated => favour = Some(Force::Absolute),
            Class::Do if !is_negated && against.is_none() => favour = favour.max(Some(Force::Plain)),
            Class::Tick => favour = favour.max(Some(Force::Plain)),
            Class::Instead => return Some((Tone::Plain, None)),
            Class::Contrast if title.len() == 1 => against = Some(Force::Advised),
            Class::Past | Class::Contrast | Class::Or if at == 0 => unsure = true,
            _ if token.has(Trait::Bad) => against = against.max(Some(Force::Shown)),
            _ if token.has(Trait::Good) && title.len() <= 2 => favour = favour.max(Some(Force::Plain)),
            _ => unsure |= token.has(Trait::Doubt) || (token.has(Trait::Request) && token.is_imperative()),
        }
    }
    if against.is_none() && favour.is_none() {
        return (unsure || title.iter().any(|token| token.class == Class::Neglect))
            .then_some((Tone::Unsure, None));
    }
    let verb = head.iter().find(|token| token.is_imperative() && !token.has(Trait::Placeholder));
    let is_empty = |token: &Token| {
        let is_verb = verb.is_some_and(|verb| verb.start == token.start);
        let is_general =
            [Trait::Placeholder, Trait::Bad, Trait::Good].iter().any(|&property| token.has(property));
        !token.is_content()
            || token.class == Class::Number
            || token.word.areas.meets(Areas::LANGUAGES)
            || is_verb
            || is_general
    };
    let is_bare =
        head.iter().all(is_empty) && (head.len() == 1 || head.iter().all(|token| token.class != Class::No));
    // "Never push to main" is a rule of its own, and no lead-in to things not to push.
    let is_bare = is_bare && (verb.is_none() || head.len() == title.len());

    let omits = title.iter().any(|token| token.sense() == Some(Sense::Omit) || token.class == Class::Neglect);
    // Under "Do not commit if:" stand conditions, and not things to avoid.
    let is_bare = is_bare
        && !title.iter().rfind(|token| token.class != Class::Colon).is_some_and(Token::starts_adjunct);
    let tone = match (against, favour) {
        (Some(_), Some(_)) if is_bare => Tone::Plain,
        (Some(force), None) if is_bare && !omits => Tone::Banned(force),
        (Some(_), _) => Tone::Unsure,
        _ if unsure || omits => Tone::Unsure,
        (None, Some(force)) if is_bare => Tone::Wanted(force),
        (None, _) => return None,
    };
    Some((tone, verb))
}
