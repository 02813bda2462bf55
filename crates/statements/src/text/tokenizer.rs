//! Turns the inline Markdown of one block into tokens. Emphasis, link targets, struck-out text,
//! comments and the shape of an apostrophe leave no trace.

use std::ops::Range;

use super::phrases::join_phrases;
use super::token::{Token, bare_code};
use crate::key::{Key, stem};
use crate::vocabulary::{Class, Lexicon};

/// How far a closing backtick, quote or bracket is looked for, which keeps unclosed ones linear.
const REACH: usize = 400;

/// A table, since the three range tests of `is_ascii_alphanumeric` show in a profile.
const IS_ALPHANUMERIC: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0;
    while byte < table.len() {
        table[byte] = (byte as u8).is_ascii_alphanumeric();
        byte += 1;
    }
    table
};

/// Replaces the contents of `tokens` with those of `source[span]`.
pub(crate) fn tokenize<'a>(
    lexicon: &'a Lexicon,
    source: &'a str,
    span: Range<usize>,
    tokens: &mut Vec<Token<'a>>,
) {
    tokens.clear();
    let mut tokenizer = Tokenizer { lexicon, source: &source[..span.end], tokens };
    let mut at = span.start;
    while let Some(&byte) = tokenizer.source.as_bytes().get(at) {
        at = match byte {
            b' ' | b'*' => at + 1,
            _ if byte.is_ascii_alphanumeric() => tokenizer.word(at),
            _ if byte.is_ascii() => tokenizer.punctuation(at, byte),
            _ => tokenizer.wide(at),
        };
    }
    join_phrases(lexicon, source, tokens);
}

/// Each method reads what starts at a position, and returns the position after it.
struct Tokenizer<'a, 't> {
    lexicon: &'a Lexicon,
    source: &'a str,
    tokens: &'t mut Vec<Token<'a>>,
}

impl<'a> Tokenizer<'a, '_> {
    fn byte(&self, at: usize) -> u8 {
        self.source.as_bytes().get(at).copied().unwrap_or(b' ')
    }

    fn skip(&self, from: usize, wanted: impl Fn(u8) -> bool) -> usize {
        from + self.source.as_bytes()[from..].iter().take_while(|&&byte| wanted(byte)).count()
    }

    fn find(&self, from: usize, needle: &str) -> Option<usize> {
        let near = &self.source.as_bytes()[from..self.source.len().min(from + REACH)];
        let mut starts = memchr::memchr_iter(needle.as_bytes()[0], near);
        starts.find(|&at| near[at..].starts_with(needle.as_bytes())).map(|at| from + at)
    }

    fn mark(&mut self, span: Range<usize>, class: Class) -> usize {
        let (text, word) = (&self.source[span.clone()], self.lexicon.unknown());
        let key = match class {
            Class::Content => stem!("percent"),
            Class::Comma => stem!(","),
            _ => Key::NONE,
        };
        self.tokens.push(Token { text, start: span.start, margin: 0, class, glued: false, key, word });
        span.end
    }

    fn plain(&mut self, span: Range<usize>, glued: bool) {
        let text = &self.source[span.clone()];
        // In lower case "go" is nearly always the verb.
        let (key, word) = match self.lexicon.function_word(if text == "go" { "goes" } else { text }) {
            Some(word) => (word.key, word),
            None => {
                let stem = Key::stem(text);
                self.lexicon.get(stem).map_or((stem, self.lexicon.unknown()), |word| (word.key, word))
            }
        };
        let is_number = text.as_bytes().first().is_some_and(u8::is_ascii_digit);
        let class = if is_number { Class::Number } else { word.class };
        self.tokens.push(Token { text, start: span.start, margin: 0, class, glued, key, word });
    }

    fn code(&mut self, span: Range<usize>, margin: usize, mut class: Class) -> usize {
        let text = &self.source[span.clone()];
        let bare = bare_code(text);
        // "styled-components" and "ruff format" are phrases, in backticks or not.
        let stem = Key::stem(bare);
        let first = bare.bytes().take(32).position(|byte| !IS_ALPHANUMERIC[usize::from(byte)]);
        let is_phrase = first.is_some_and(|at| matches!(bare.as_bytes()[at], b' ' | b'-'));
        let chain = || bare.split([' ', '-']).take(5).map(Key::stem).reduce(Key::then).unwrap_or(stem);
        let known = self.lexicon.get(if is_phrase { chain() } else { stem });
        let word = known.filter(|word| word.class == Class::Content).unwrap_or(self.lexicon.unknown());
        // In code `Map` is not `map`, `users` is not `user`, and the method `test` is not a test. But
        // `lodash` is lodash, and `enum` is what "enums" are.
        let is_exact = match bare.as_bytes() {
            [b'A'..=b'Z', rest @ ..] if rest.iter().all(u8::is_ascii_lowercase) => true,
            [.., b's'] | [.., b'e', b'd'] | [.., b'i', b'n', b'g'] => class == Class::Code,
            _ => word.sense.is_some(),
        };
        let key = if is_exact { Key::spelling(bare) } else { stem };
        if bare.starts_with(|c: char| c.is_ascii_digit())
            && bare.bytes().all(|b| b.is_ascii_digit() || b == b'.')
        {
            class = Class::Number;
        }
        let margin = margin as u8;
        self.tokens.push(Token { text, start: span.start, margin, class, glued: false, key, word });
        span.end + usize::from(margin)
    }

    fn word(&mut self, start: usize) -> usize {
        let end = self.skip(start, |byte| IS_ALPHANUMERIC[usize::from(byte)]);
        let is_number = self.byte(start).is_ascii_digit()
            || (self.byte(start) == b'v' && self.byte(start + 1).is_ascii_digit());
        if !is_number && matches!(self.byte(end), b' ' | b',' | b'\n') {
            self.plain(start..end, false);
            return end + usize::from(self.byte(end) == b' ');
        }
        if !is_number
            && matches!(self.byte(end), b'.' | b':' | b')' | b'*' | b';')
            && matches!(self.byte(end + 1), b' ' | b'\n' | b'*')
        {
            self.plain(start..end, false);
            return end;
        }
        self.compound(start, is_number)
    }

    /// A word with something other than a space after its first letters.
    fn compound(&mut self, start: usize, is_number: bool) -> usize {
        if self.source[start..].starts_with("http://") || self.source[start..].starts_with("https://") {
            let end = self.skip(start, |byte| !byte.is_ascii_whitespace() && !b")>".contains(&byte));
            let end = start + self.source[start..end].trim_end_matches(['.', ',']).len();
            return self.code(start..end, 0, Class::Quotation);
        }
        let run = self.skip(start, |byte| byte.is_ascii_alphanumeric() || b"-_./@:".contains(&byte));
        let mut end = start + self.source[start..run].trim_end_matches(['.', '_', '-', ':']).len().max(1);
        match (&self.source[start..end], &self.source.as_bytes()[end..]) {
            (_, [b'(', b')', ..]) | ("C", [b'+', b'+', ..]) => end += 2,
            ("C", [b'#', ..]) => end += 1,
            _ => {}
        }
        let text = &self.source[start..end];
        if is_number && !text.contains(['/', '_']) {
            return self.number(start + usize::from(text.starts_with('v')), end);
        }
        if text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-') {
            return self.pieces(start..end, '-').max(self.contraction(end));
        }
        if self.lexicon.function_word(text).is_some() {
            self.plain(start..end, false);
            return end + usize::from(self.byte(end) == b'.');
        }
        if self.is_alternatives(text) {
            return self.pieces(start..end, '/');
        }
        self.code(start..end, 0, Class::Code)
    }

    /// "npm/yarn" and "functions/methods", as opposed to a path.
    fn is_alternatives(&self, text: &str) -> bool {
        let is_known = |part: &str| {
            let word = self.lexicon.get(Key::stem(part)).or(self.lexicon.function_word(part));
            word.is_some_and(|word| !word.partial)
        };
        text.contains('/') && self.lexicon.get(Key::stem(text)).is_none() && text.split('/').all(is_known)
    }

    fn pieces(&mut self, span: Range<usize>, separator: char) -> usize {
        let text = &self.source[span.clone()];
        let glued = separator == '-' && text.contains('-');
        let mut start = span.start;
        for piece in text.split(separator) {
            if separator == '/' && start > span.start {
                self.mark(start - 1..start, Class::Or);
            }
            if !piece.is_empty() {
                self.plain(start..start + piece.len(), glued);
            }
            start += piece.len() + 1;
        }
        span.end
    }

    /// "3.12", "20.x", "1,000", and the number of "2-space" or "30s".
    fn number(&mut self, start: usize, limit: usize) -> usize {
        let mut end = self.skip(start, |byte| byte.is_ascii_digit());
        loop {
            let next = self.skip((end + 1).min(self.source.len()), |byte| byte.is_ascii_digit());
            match self.byte(end) {
                b'.' if next > end + 1 => end = next,
                b',' if next == end + 4 => end = next,
                _ => break,
            }
        }
        self.plain(start..end, false);
        if self.source[end..].starts_with(".x") {
            end += 2;
        }
        if end < limit {
            self.pieces(end..limit, '-');
        }
        end.max(limit)
    }

    /// Reads "don't" as "do not", and drops every other ending after an apostrophe.
    fn contraction(&mut self, at: usize) -> usize {
        let Some(rest) = self.source[at..].strip_prefix(['\'', '’', 'ʼ', '‘']) else { return at };
        let ending = self.source.len() - rest.len();
        let end = self.skip(ending, |byte| byte.is_ascii_alphabetic());
        if rest.starts_with(['t', 'T'])
            && let Some(verb) = self.tokens.pop_if(|verb| verb.ends_with("n"))
        {
            self.plain(verb.start..at - 1, false);
            self.mark(at - 1..end, Class::Not);
        } else if matches!(&self.source[ending..end], "s" | "re")
            && self.tokens.last().is_some_and(|last| matches!(last.class, Class::Pointer | Class::Person))
        {
            self.mark(at..end, Class::Be);
        }
        end
    }

    fn punctuation(&mut self, at: usize, byte: u8) -> usize {
        let next = self.byte(at + 1);
        let starts_word = at == 0 || b" \n\t(*".contains(&self.byte(at - 1));
        let class = match byte {
            b'`' => return self.code_span(at),
            b'"' => return self.quotation(at, "\""),
            b'\n' => return self.line_break(at),
            b'~' if next == b'~' => return self.find(at + 2, "~~").unwrap_or(at) + 2,
            b']' if next == b'(' => return self.find(at, ")").unwrap_or(at) + 1,
            b'<' if next == b'!' => return self.find(at, "-->").map_or(at + 1, |end| end + 3),
            b'<' if next.is_ascii_alphabetic() || next == b'/' => {
                return self.find(at, ">").unwrap_or(at) + 1;
            }
            b'.' | b'@' | b'/' if starts_word && (next.is_ascii_alphabetic() || next == b'/') => {
                return self.compound(at, false);
            }
            b'-' if starts_word && next == b'-' && self.byte(at + 2).is_ascii_alphabetic() => {
                let end = self.skip(at, |byte| byte.is_ascii_alphanumeric() || byte == b'-');
                return self.code(at..end, 0, Class::Code);
            }
            b'-' | b'=' if next == b'>' => return self.mark(at..at + 2, Class::Dash),
            b'-' if next == b' ' => Class::Dash,
            b'.' | b'!' if !next.is_ascii_alphanumeric() && next != b'[' => Class::Stop,
            b'?' => Class::Question,
            b',' => Class::Comma,
            b';' | b'|' => Class::Semicolon,
            b':' => Class::Colon,
            b'(' => Class::Open,
            b')' => Class::Close,
            b'%' => Class::Content,
            b'/' => Class::Or,
            b'+' if at > 0 && self.byte(at - 1).is_ascii_digit() => Class::AtLeast,
            b'&' | b'+' => Class::And,
            b'>' if !self.tokens.is_empty() || self.byte(at + 1) != b' ' => Class::AtLeast,
            b'<' => Class::AtMost,
            _ => return at + 1,
        };
        self.mark(at..at + 1, class)
    }

    fn code_span(&mut self, at: usize) -> usize {
        let start = self.skip(at, |byte| byte == b'`');
        let closing = if start - at <= 3 { self.find(start, &self.source[at..start]) } else { None };
        let Some(end) = closing else { return start };
        self.code(start..end, start - at, Class::Code)
    }

    fn quotation(&mut self, at: usize, closing: &str) -> usize {
        let start = at + closing.len();
        self.find(start, closing).map_or(start, |end| self.code(start..end, closing.len(), Class::Quotation))
    }

    /// Authors often put one order on each line, with no bullet and no full stop.
    fn line_break(&mut self, at: usize) -> usize {
        let next = self.skip(at + 1, |byte| b" \t>*_".contains(&byte));
        let could_end = |last: &Token| {
            last.is_content()
                || matches!(last.class, Class::Close | Class::Manner | Class::Only | Class::ByHand)
        };
        if self.byte(next).is_ascii_uppercase() && self.tokens.last().is_some_and(could_end) {
            let word = &self.source[next..self.skip(next, |byte| byte.is_ascii_alphabetic())];
            let is_verb = self.lexicon.get(Key::stem(word)).is_some_and(|word| word.sense.is_some());
            let is_label = self.find(next, ":").is_some_and(|colon| colon < next + 24);
            if is_verb || is_label || word == "Don" || self.lexicon.function_word(word).is_some() {
                self.mark(at..at, Class::Stop);
            }
        }
        next
    }

    fn wide(&mut self, at: usize) -> usize {
        let rest = &self.source[at..];
        let Some(character) = rest.chars().next() else { return at + 1 };
        let class = match character {
            '“' => return self.quotation(at, "”"),
            '—' | '–' | '→' | '·' => Class::Dash,
            '❌' | '✗' | '✘' | '🚫' | '⛔' | '✖' | '👎' => Class::Cross,
            '✅' | '✓' | '✔' | '👍' => Class::Tick,
            '≥' => Class::AtLeast,
            '≤' => Class::AtMost,
            '。' => Class::Stop,
            '：' => Class::Colon,
            _ if character.is_alphanumeric() => {
                let end =
                    at + rest.find(|c: char| c.is_ascii() || !c.is_alphanumeric()).unwrap_or(rest.len());
                self.plain(at..end, false);
                return end;
            }
            _ => return at + character.len_utf8(),
        };
        self.mark(at..at + character.len_utf8(), class)
    }
}
