//! Everything that the reader knows before it sees a text: the data tables and a project's additions,
//! compiled into one lexicon.

mod areas;
mod catalog;
mod english;
pub(crate) mod extensions;
mod lexicon;

pub(crate) use areas::Areas;
pub(crate) use catalog::{FamilyKind, LAUNCHERS, PROJECT_SUBCOMMANDS};
pub(crate) use english::{Class, Sense, Trait};
pub(crate) use lexicon::{Lexicon, Membership, Word};

use crate::key::{Key, stem};
use extensions::{Extensions, SlotValue};
use lexicon::words_of;

/// The words, families and slots by which statements are read. Build it once and share it.
pub struct Vocabulary {
    pub(crate) lexicon: Lexicon,
    pub(crate) families: Vec<Family>,
    pub(crate) slots: Vec<Slot>,
    /// Whether any code span can be the value of a slot, which rules out skipping sentences for lack of one.
    pub(crate) has_code_slots: bool,
}

/// What a family or a slot is about.
pub(crate) struct Topic {
    pub name: String,
    pub key: Key,
    pub language: Areas,
    /// Each cue is words that name the topic when they are all there.
    pub cues: Vec<Vec<Key>>,
    /// Words that do not narrow a statement on this topic. Those of the cues are among them.
    pub about: Vec<Key>,
    /// The areas that those words name: a test runner is not narrowed by a heading "Tests".
    pub implied: Areas,
}

pub(crate) struct Family {
    pub topic: Topic,
    pub kind: FamilyKind,
    pub members: Vec<String>,
    /// The words for things that each have a choice of their own, with the thing's name.
    pub each: Vec<(Key, &'static str)>,
}

impl Family {
    /// Whether its members are package managers, whose commands do many things besides.
    pub fn installs(&self) -> bool {
        self.topic.cues.iter().any(|cue| cue[..] == [stem!("install")])
    }
}

pub(crate) struct Slot {
    pub topic: Topic,
    pub value: SlotValue,
    pub unit: Option<Key>,
    pub is_extension: bool,
}

impl Vocabulary {
    /// The built-in tables, with a project's additions.
    pub fn new(extra: &Extensions) -> Self {
        let has_code_slots = extra.slot.iter().any(|slot| slot.value == SlotValue::Code);
        let mut vocabulary =
            Self { lexicon: Lexicon::english(), families: Vec::new(), slots: Vec::new(), has_code_slots };
        for decoy in list(catalog::DECOYS) {
            vocabulary.lexicon.entry(decoy);
        }
        catalog::FAMILIES.iter().for_each(|row| vocabulary.add_built_in_family(row));
        extra.family.iter().for_each(|family| vocabulary.add_family(family));
        // The first slot that fits a statement takes it, so a project's own come first.
        extra.slot.iter().for_each(|slot| vocabulary.add_slot(slot));
        for row in catalog::NUMBER_SLOTS {
            let topic = vocabulary.topic(row.name, Areas::NONE, list(row.cues), list(row.about));
            let unit = list(row.unit).next().map(Key::stem);
            vocabulary.slots.push(Slot { topic, value: SlotValue::Number, unit, is_extension: false });
        }
        for &(language, things) in catalog::VERSIONED {
            for thing in list(things) {
                let name = format!("{} version", name_of(thing));
                let topic = vocabulary.topic(&name, language, list(""), list(catalog::VERSION_ABOUT));
                vocabulary.add_versioned(topic, thing.split('|'));
            }
        }
        vocabulary
    }

    fn add_built_in_family(&mut self, row: &catalog::FamilyRow) {
        let topic = self.topic(row.name, row.language, list(row.cues), list(row.about));
        let mut each = Vec::new();
        for thing in list(row.each) {
            each.extend(thing.split('|').map(|word| (self.lexicon.key(word), first_of(thing))));
        }
        self.families.push(Family { topic, kind: row.kind, members: Vec::new(), each });
        for member in list(row.members) {
            self.add_member(self.families.len() - 1, name_of(member), member);
        }
    }

    fn add_family(&mut self, extra: &extensions::Family) {
        let about = extra.about.iter().flat_map(|phrase| words_of(phrase));
        let topic = self.topic(&extra.name, Areas::NONE, words_of(&extra.name), about);
        let known = self.families.iter().position(|known| known.topic.name.eq_ignore_ascii_case(&extra.name));
        let family = known.unwrap_or(self.families.len());
        match known {
            Some(known) => self.families[known].topic.about.extend(topic.about),
            None => {
                self.families.push(Family { topic, kind: FamilyKind::Tool, members: vec![], each: vec![] });
            }
        }
        for member in &extra.members {
            self.add_member(family, first_of(member).trim().to_owned(), member);
        }
    }

    fn add_member(&mut self, family: usize, name: String, spellings: &str) {
        let Family { members: names, kind, .. } = &mut self.families[family];
        let at = names.iter().position(|known| known.eq_ignore_ascii_case(&name)).unwrap_or(names.len());
        let Some(members) = 1u64.checked_shl(at as u32) else { return };
        if at == names.len() {
            names.push(name);
        }
        for spelling in spellings.split('|') {
            let needs_cue = spelling.ends_with('?');
            let spelling = spelling.trim_end_matches('?').trim();
            let is_name =
                (*kind != FamilyKind::Style || spelling.ends_with("ing")) && words_of(spelling).count() == 1;
            let exact = is_name.then(|| Key::spelling(spelling));
            let memberships = &mut self.lexicon.entry(spelling).memberships;
            match memberships.iter_mut().find(|known| known.family == family && known.spelling == exact) {
                Some(known) => known.members |= members,
                None => memberships.push(Membership { family, members, needs_cue, spelling: exact }),
            }
        }
    }

    fn add_slot(&mut self, extra: &extensions::Slot) {
        let cues = if extra.cues.is_empty() { std::slice::from_ref(&extra.name) } else { &extra.cues };
        let cues = cues.iter().map(String::as_str);
        let about = extra.about.iter().chain([&extra.name]).flat_map(|phrase| words_of(phrase));
        if extra.value == SlotValue::Version {
            let topic =
                self.topic(&extra.name, Areas::NONE, list(""), about.chain(list(catalog::VERSION_ABOUT)));
            self.add_versioned(topic, cues);
        } else {
            let topic = self.topic(&extra.name, Areas::NONE, cues, about);
            self.slots.push(Slot { topic, value: extra.value, unit: None, is_extension: true });
        }
    }

    fn add_versioned<'a>(&mut self, topic: Topic, spellings: impl Iterator<Item = &'a str>) {
        for spelling in spellings {
            self.lexicon.entry(spelling).versioned = Some(self.slots.len());
        }
        self.slots.push(Slot { topic, value: SlotValue::Version, unit: None, is_extension: false });
    }

    fn topic<'a>(
        &self,
        name: &str,
        language: Areas,
        cues: impl Iterator<Item = &'a str>,
        about: impl Iterator<Item = &'a str>,
    ) -> Topic {
        let key = |word| self.lexicon.key(word);
        let cues: Vec<Vec<Key>> =
            cues.map(|cue| cue.split('+').flat_map(words_of).map(key).collect()).collect();
        let about: Vec<Key> = about.map(key).chain(cues.iter().flatten().copied()).collect();
        let areas = about.iter().filter_map(|&key| self.lexicon.get(key)).map(|word| word.areas);
        let implied = areas.fold(Areas::NONE, |all, areas| all | areas);
        Topic { name: name.to_owned(), key: Key::spelling(name), language, cues, about, implied }
    }
}

fn list(words: &str) -> std::str::SplitAsciiWhitespace<'_> {
    words.split_ascii_whitespace()
}

fn first_of(spellings: &str) -> &str {
    spellings.split('|').next().unwrap_or(spellings)
}

fn name_of(spellings: &str) -> String {
    first_of(spellings).trim_end_matches('?').replace('~', " ")
}
