//! Walks a document's blocks, keeps track of the frame, and hands out one statement at a time.

use std::ops::Range;

use super::cases;
use super::departure::{self, Departure};
use super::directive::{Force, Phrase};
use super::frame::{Frame, Tone};
use super::lapse::{self, LONGEST_LABEL};
use crate::key::{stem, stems};
use crate::text::{Block, BlockKind, Blocks, Token, WordKinds, cells, lines, tokenize};
use crate::vocabulary::{Class, Lexicon};

/// A longer sentence is a table of data or a run-on, and is not read. This also bounds the parser's cost.
pub(crate) const LONGEST_SENTENCE: usize = 120;

/// A bold line on its own is a heading below every real one.
const BOLD_LEVEL: usize = 7;
const SHELLS: &[&str] = &["", "bash", "sh", "shell", "zsh", "console", "terminal", "fish", "powershell"];

/// A sentence, or a line of a shell block.
pub(crate) struct Statement<'a> {
    pub span: Range<usize>,
    pub source: Source,
    /// Empty for a command.
    pub tokens: Phrase<'a>,
    pub frame: &'a Frame,
    /// Counts blocks from the top of the document.
    pub block: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Source {
    Prose,
    Heading,
    Command,
}

/// What the text so far means for the text that follows. The default is the top of a document.
#[derive(Clone, Hash)]
pub struct Surroundings {
    /// The open headings by level, above a root that is never closed.
    headings: Vec<(usize, Frame)>,
    /// The frame that the last paragraph gives to a list, table or code block right after it.
    lead_in: Option<Frame>,
    /// The frame that a lead-in, if it is the last block, gives to a paragraph.
    announced: Option<Frame>,
    /// The frames that the current table's header gives its columns.
    columns: Vec<Frame>,
    /// How many headings have been read, counted up to two.
    section: usize,
    in_table: bool,
}

impl Default for Surroundings {
    fn default() -> Self {
        Self {
            headings: vec![(0, Frame::default())],
            lead_in: None,
            announced: None,
            columns: Vec::new(),
            section: 0,
            in_table: false,
        }
    }
}

/// What a text says of its document as a whole.
#[derive(Default)]
pub(crate) struct Summary {
    /// It says that the instruction files further in win.
    pub defers_to_inner: bool,
    /// It says that it wins over those further out.
    pub overrides_outer: bool,
    pub ends_in_code: bool,
}

/// Visits each statement in order, and moves `around` on to the end of the text.
pub(crate) fn read(
    lexicon: &Lexicon,
    markdown: &str,
    around: &mut Surroundings,
    visit: impl FnMut(&Statement<'_>),
) -> Summary {
    let mut reader = BlockWalker {
        lexicon,
        markdown,
        visit,
        around,
        items: Vec::new(),
        block: 0,
        summary: Summary::default(),
    };
    let (mut blocks, mut tokens) = (Blocks::new(markdown, reader.around.in_table), Vec::new());
    for block in &mut blocks {
        reader.block += 1;
        reader.read(block, &mut tokens);
    }
    reader.around.in_table = blocks.in_table;
    Summary { ends_in_code: blocks.in_code, ..reader.summary }
}

struct BlockWalker<'a, V> {
    lexicon: &'a Lexicon,
    markdown: &'a str,
    visit: V,
    around: &'a mut Surroundings,
    /// The open list items by indent.
    items: Vec<(usize, Frame)>,
    /// How many blocks have been read.
    block: usize,
    summary: Summary,
}

impl<'a, V: FnMut(&Statement<'_>)> BlockWalker<'a, V> {
    fn read(&mut self, block: Block<'a>, tokens: &mut Vec<Token<'a>>) {
        while self.items.pop_if(|(indent, _)| *indent >= block.indent).is_some() {}
        if block.kind == BlockKind::Paragraph && self.items.is_empty() {
            self.around.lead_in = self.around.announced;
        }
        self.around.announced = None;
        let outer = self.items.last().map(|(_, frame)| *frame).or(self.around.lead_in);
        let frame = outer.unwrap_or_else(|| self.section_frame());
        match block.kind {
            BlockKind::Heading { level } => self.heading(level, block.span, tokens),
            BlockKind::Code { language } => self.code(language, block.span, frame),
            BlockKind::HeaderRow => self.header_row(block.span, frame, tokens),
            BlockKind::Row => self.row(block.span, frame, tokens),
            BlockKind::Item => {
                tokenize(self.lexicon, self.markdown, block.span, tokens);
                let inner = self.prose(tokens, frame);
                if self.items.is_empty()
                    && inner.departure != Departure::None
                    && departure::is_general(tokens)
                {
                    self.widen_departure(tokens, inner.departure);
                }
                self.items.push((block.indent, inner));
            }
            BlockKind::Paragraph => self.paragraph(block.span, frame, tokens),
        }
    }

    fn paragraph(&mut self, span: Range<usize>, mut frame: Frame, tokens: &mut Vec<Token<'a>>) {
        tokenize(self.lexicon, self.markdown, span.clone(), tokens);
        // "See @docs/api.md" is complete, though it has no full stop.
        let imports = !ends_in_colon(tokens)
            && tokens.iter().any(|token| token.margin == 0 && token.text.starts_with('@'));
        let is_title = self.items.is_empty()
            && is_bold(&self.markdown[span])
            && is_label(tokens)
            && tokens.iter().all(|token| token.class != Class::Stop);
        if is_title {
            self.around.headings.pop_if(|(level, _)| *level == BOLD_LEVEL);
            frame = self.section_frame();
        }
        let inner = self.prose(tokens, frame);
        if let Some((_, item)) = self.items.last_mut() {
            *item = inner;
        } else if is_title {
            let inner = if is_lead_in(tokens) { inner } else { inner.under(tokens) };
            self.around.headings.push((BOLD_LEVEL, frame.scoped_as(&inner)));
            self.around.lead_in = Some(inner);
        } else if is_lead_in(tokens) && !imports {
            // A paragraph under "Bad example:" orders nothing.
            let lapsed = inner.lapsed || inner.tone == Tone::Banned(Force::Shown);
            self.around.announced =
                is_caption(tokens).then(|| Frame { lapsed, ..self.section_frame().scoped_as(&inner) });
            self.around.lead_in = Some(inner);
        }
        self.widen_departure(tokens, inner.departure);
    }

    fn section_frame(&self) -> Frame {
        self.around.headings.last().map(|(_, frame)| *frame).unwrap_or_default()
    }

    /// "The rules below override the root's" holds to the end of its section, and so does a departure
    /// that names no subject. At the top, or as "This file overrides the root", it holds for the whole file.
    fn widen_departure(&mut self, tokens: Phrase<'_>, departure: Departure) {
        let is_wide = |token: &Token| {
            token.is(stems!["these" "following" "below" "file" "section" "everything"])
                || token.text == "rules"
        };
        if departure == Departure::None {
            return;
        }
        let general = tokens
            .split(|token| token.class == Class::Stop)
            .find(|sentence| departure::is_general(sentence))
            .filter(|_| !tokens.iter().any(Token::is_term));
        let is_wide = tokens.iter().any(is_wide);
        if (general.is_none() && !is_wide) || departure::defers_to_inner(tokens) {
            return;
        }
        let section = self.around.headings.iter().rposition(|(level, _)| *level != BOLD_LEVEL).unwrap_or(0);
        let is_at_top = section == 0 || (self.around.section == 1 && self.around.headings[section].0 == 1);
        let is_this_file = |pair: &[Token]| pair[0].class == Class::Pointer && pair[1].key == stem!("file");
        if departure == Departure::Departs
            && general.is_some_and(|sentence| is_at_top || sentence.windows(2).any(is_this_file))
        {
            // Unlike a departure in the frames, this leaves conflicts within the file to be found.
            self.summary.overrides_outer = true;
            if !is_wide {
                return;
            }
        }
        let frames = self.around.headings[section..].iter_mut().map(|(_, frame)| frame);
        frames.chain(&mut self.around.lead_in).for_each(|frame| frame.departure = departure);
    }

    fn heading(&mut self, level: usize, span: Range<usize>, tokens: &mut Vec<Token<'a>>) {
        while self.around.headings.pop_if(|(open, _)| *open >= level).is_some() {}
        (self.around.lead_in, self.around.section) = (None, 2.min(self.around.section + 1));
        self.items.clear();
        tokenize(self.lexicon, self.markdown, span, tokens);
        tokens.truncate(LONGEST_SENTENCE);
        let outer = self.section_frame();
        let is_title = level == 1 && self.around.section == 1;
        let frame = if is_title { outer.under_title(tokens) } else { outer.under(tokens) };
        self.around.headings.push((level, frame));
        if !Frame::is_only_tone(tokens) {
            self.emit(tokens, Source::Heading, &Frame { departure: frame.departure, ..outer });
        }
    }

    fn code(&mut self, language: &str, span: Range<usize>, outer: Frame) {
        if !SHELLS.iter().any(|shell| shell.eq_ignore_ascii_case(language)) {
            return;
        }
        let mut frame = outer;
        let mut comment = Vec::new();
        for span in lines(self.markdown, span) {
            let line = &self.markdown[span.clone()];
            let hash = if line.starts_with('#') { Some(0) } else { line.find(" #") };
            let remark = hash.or_else(|| line.find(|c: char| !c.is_ascii()));
            let mut own = frame;
            if let Some(at) = remark {
                tokenize(self.lexicon, self.markdown, span.start + at..span.end, &mut comment);
                comment.truncate(LONGEST_SENTENCE);
                // What a comment mentions is what the command does, and not where it applies.
                let inner = outer.under(&comment);
                let tone = if at > 0 && inner.tone == outer.tone { frame.tone } else { inner.tone };
                own = Frame { tone, departure: inner.departure, situation: inner.situation, ..frame };
                if at == 0 {
                    frame = own;
                    continue;
                }
            }
            let span = span.start..span.start + line[..remark.unwrap_or(line.len())].trim_end().len();
            let (source, block) = (Source::Command, self.block);
            (self.visit)(&Statement { span, source, tokens: &[], frame: &own, block });
        }
    }

    fn header_row(&mut self, row: Range<usize>, outer: Frame, tokens: &mut Vec<Token<'a>>) {
        self.around.columns.clear();
        for cell in cells(self.markdown, row) {
            tokenize(self.lexicon, self.markdown, cell, tokens);
            tokens.truncate(LONGEST_LABEL);
            self.around.columns.push(outer.under(tokens));
        }
    }

    /// Each cell is read under its column's header, with the row's first cell as its label.
    fn row(&mut self, row: Range<usize>, outer: Frame, tokens: &mut Vec<Token<'a>>) {
        let mut label = Vec::new();
        // A cell that is only "❌" or "deprecated" is about the rest of its row.
        let is_verdict = |cell: Range<usize>| {
            let text = self.markdown[cell].trim_matches([' ', '*']).to_lowercase();
            text.len() < 22
                && matches!(text.split(' ').next(), Some("❌" | "no" | "never" | "deprecated" | "removed"))
        };
        let has_verdict = cells(self.markdown, row.clone()).skip(1).any(is_verdict);
        for (column, cell) in cells(self.markdown, row).enumerate() {
            tokenize(self.lexicon, self.markdown, cell, tokens);
            let mut frame = self.around.columns.get(column).copied().unwrap_or(outer);
            // In a table of mistakes, the later columns explain and repair them.
            let is_remark = column > 0 && matches!(outer.tone, Tone::Banned(_));
            if (has_verdict || is_remark) && frame.tone == outer.tone {
                frame.tone = Tone::Unsure;
            }
            if column == 0 && !matches!(frame.tone, Tone::Banned(_) | Tone::Wanted(_)) && is_label(tokens) {
                label.clone_from(tokens);
                if !tokens.iter().any(Token::is_command) {
                    continue;
                }
            } else if let (Some(first), false) = (tokens.first(), label.is_empty()) {
                let word = self.lexicon.unknown();
                let colon = Token { class: Class::Colon, text: "", margin: 0, word, ..*first };
                tokens.splice(0..0, label.iter().copied().chain([colon]));
            }
            self.prose(tokens, frame);
        }
    }

    /// Reads the sentences of a block, and returns the frame for the blocks that it introduces.
    fn prose(&mut self, tokens: &[Token<'a>], mut frame: Frame) -> Frame {
        let mut rest = tokens;
        let kinds = WordKinds::of(tokens);
        let may_lapse = lapse::is_possible(kinds);
        if Departure::is_possible(kinds) {
            let departure = Departure::of(tokens);
            frame.departure = frame.departure.max(departure);
            frame.excepts_path |= kinds.has_class(Class::Code) && departure::excepts_path(tokens);
            self.summary.defers_to_inner |= !frame.lapsed
                && tokens.split(|token| token.class == Class::Stop).any(departure::defers_to_inner);
        }
        let sentences = tokens.split(|token| token.class == Class::Stop);
        // A sentence about the text around it covers its block. If it opens a paragraph, it covers the rest
        // of the section too.
        for (at, sentence) in sentences.enumerate() {
            let (case, lapsed) =
                (cases::of_neighbours(sentence), may_lapse && lapse::revokes_neighbours(sentence));
            let section = self.around.headings.last_mut().filter(|_| at == 0 && self.items.is_empty());
            for frame in section.map(|(_, frame)| frame).into_iter().chain([&mut frame]) {
                frame.lapsed |= lapsed;
                frame.unsure |= case.is_some();
                frame.situation += case.unwrap_or_default();
            }
        }
        let mut inner = frame;
        let mut follows_question = false;
        let has_ends = [Class::Stop, Class::Question, Class::Cross, Class::Tick]
            .into_iter()
            .any(|end| kinds.has_class(end));
        while !rest.is_empty() {
            let mut sentence;
            (sentence, rest) = rest.split_at(if has_ends { sentence_length(rest) } else { rest.len() });
            if sentence.len() > LONGEST_SENTENCE {
                continue;
            }
            let mut own = frame;
            if let Some((mark, marked)) = sentence.split_first()
                && matches!(mark.class, Class::Cross | Class::Tick)
            {
                own.tone = match mark.class {
                    Class::Cross if matches!(frame.tone, Tone::Banned(_)) => frame.tone,
                    Class::Cross => Tone::Banned(Force::Plain),
                    _ => Tone::Wanted(Force::Plain),
                };
                sentence = marked;
            } else if matches!(rest, [mark] if mark.class == Class::Cross) {
                own.tone = Tone::Unsure;
            }
            own.lapsed |= may_lapse && lapse::is_lapsed(sentence);
            own.situation += cases::opening(sentence, follows_question);
            follows_question = sentence.last().is_some_and(|last| last.class == Class::Question);
            let introduces = rest.is_empty() && is_lead_in(sentence);
            inner = if introduces { own.under(sentence) } else { own };
            let reach = if kinds.has_class(Class::Colon) { LONGEST_LABEL + 1 } else { 0 };
            let colon = sentence.iter().take(reach).position(|token| token.class == Class::Colon);
            if let Some(label) = colon.map(|colon| &sentence[..colon]) {
                if Frame::is_only_tone(label) {
                    own = own.under(label);
                    sentence = &sentence[label.len() + 1..];
                } else if is_label(label) {
                    own = own.under(label);
                    frame = Frame { tone: frame.tone, verb: frame.verb, ..own };
                }
                if !introduces {
                    inner = own;
                }
            }
            if !(introduces && Frame::is_only_tone(sentence) && ends_in_colon(sentence)) {
                self.emit(sentence, Source::Prose, &own);
            }
            frame.unsure |= !rest.is_empty() && cases::sets_scene(sentence);
            // What follows a banned thing, in its block or under it, explains it or replaces it.
            if matches!(own.tone, Tone::Banned(_)) {
                frame.tone = Tone::Unsure;
                if !introduces || !(sentence.is_empty() || Frame::is_only_tone(sentence)) {
                    inner.tone = Tone::Unsure;
                }
            }
        }
        inner
    }

    fn emit(&mut self, tokens: &[Token<'a>], source: Source, frame: &Frame) {
        let (Some(first), Some(last)) = (tokens.first(), tokens.last()) else { return };
        let span = first.outer_start()..last.outer_end();
        (self.visit)(&Statement { span, source, tokens, frame, block: self.block });
    }
}

/// A sentence ends after its stop, or before a ❌ or ✅.
fn sentence_length(tokens: Phrase<'_>) -> usize {
    let mut depth = 0usize;
    for (at, token) in tokens.iter().enumerate() {
        match token.class {
            Class::Open => depth += 1,
            Class::Close => depth = depth.saturating_sub(1),
            Class::Stop | Class::Question if depth == 0 || at > LONGEST_SENTENCE / 2 => return at + 1,
            Class::Cross | Class::Tick if at > 0 => return at,
            _ => {}
        }
    }
    tokens.len()
}

fn is_label(tokens: Phrase<'_>) -> bool {
    let is_order = |token: &Token| {
        token.is_negation()
            || matches!(token.class, Class::Always | Class::Must | Class::Should | Class::Prefer)
    };
    let starts_with_use = tokens.first().is_some_and(|first| first.key == stem!("use"));
    (1..=LONGEST_LABEL).contains(&tokens.len()) && !tokens.iter().any(is_order) && !starts_with_use
}

fn ends_in_colon(tokens: Phrase<'_>) -> bool {
    tokens.last().is_some_and(|last| last.class == Class::Colon)
}

fn is_bold(text: &str) -> bool {
    let inside = |mark| text.trim_end_matches(':').strip_prefix(mark)?.strip_suffix(mark);
    ["**", "__"].into_iter().any(|mark| inside(mark).is_some_and(|inside| !inside.contains(mark)))
}

/// A lead-in that gives a case and no order: "On Windows:".
fn is_caption(tokens: Phrase<'_>) -> bool {
    is_label(tokens) || tokens.first().is_some_and(Token::starts_adjunct)
}

/// Ends in a colon, or is a few words on their own that serve as a heading.
fn is_lead_in(tokens: Phrase<'_>) -> bool {
    match tokens.last().map(|last| last.class) {
        None | Some(Class::Stop) => false,
        Some(Class::Colon) => true,
        Some(_) => {
            tokens.len() <= 4 && (!tokens.iter().any(Token::is_negation) || Frame::is_only_tone(tokens))
        }
    }
}
