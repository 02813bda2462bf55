//! One `.gitignore` line as the client's matcher reads it, which ignores case and has its own classes.

const MAX_LINE: usize = 1024;

/// A pattern over the names of a path.
#[derive(Debug)]
pub struct Glob {
    pub(super) segments: Vec<Segment>,
    pub(super) dirs_only: bool,
    pub(super) negated: bool,
}

#[derive(Debug)]
pub(super) enum Segment {
    /// `**`. A [`Segment::Name`] always follows.
    AnyDepth,
    Name(NameGlob),
}

#[derive(Debug)]
pub(super) struct NameGlob {
    tokens: Vec<Token>,
    pub filter: Filter,
    /// Of its literal parts.
    pub pairs: Pairs,
}

#[derive(Debug, PartialEq)]
enum Token {
    Char(char),
    One,
    Many,
    Class(Vec<(char, char)>),
}

/// The literal bytes at both ends of a pattern, which reject most names in two instructions.
#[derive(Clone, Copy, Debug)]
pub(super) struct Filter {
    mask: u128,
    bytes: u128,
}

/// The pairs of neighbouring bytes in a text, hashed to one bit each. A name that lacks one of a pattern's cannot
/// match it, which tells apart patterns such as `*Order*.java` and `*Invoice*.java` that have the same ends.
#[derive(Clone, Copy, Debug)]
pub(super) struct Pairs(u128);

impl Pairs {
    fn bit(first: u8, second: u8) -> u128 {
        let pair = u32::from_le_bytes([first | 0x20, second | 0x20, 0, 0]);
        1 << (pair.wrapping_mul(0x9e37_79b1) >> 25)
    }

    fn of_literals(tokens: &[Token]) -> Self {
        let bit = |two: &[Token]| match *two {
            [Token::Char(first @ '\0'..='\x7f'), Token::Char(second @ '\0'..='\x7f')] => {
                Self::bit(first as u8, second as u8)
            }
            _ => 0,
        };
        Self(tokens.windows(2).map(bit).fold(0, |all, bit| all | bit))
    }

    /// A name that is not ASCII has them all.
    pub fn of(name: &Name) -> Self {
        Self(name.text.as_bytes().windows(2).fold(!name.trust, |all, two| all | Self::bit(two[0], two[1])))
    }

    pub fn count(self) -> u32 {
        self.0.count_ones()
    }

    pub fn are_among(self, others: Self) -> bool {
        self.0 & !others.0 == 0
    }
}

/// A file's or directory's name, prepared for many patterns.
#[derive(Clone, Copy)]
pub struct Name<'a> {
    text: &'a str,
    /// The first and the last eight bytes, with the case bit set.
    ends: u128,
    /// Zero where case is more than a bit, which lets every filter pass.
    trust: u128,
}

const CASE_BITS: u128 = u128::from_ne_bytes([0x20; 16]);

fn pack(head: &[u8], tail: &[u8]) -> u128 {
    let mut ends = [0; 16];
    if let (Some(first), Some(last)) = (head.first_chunk::<8>(), tail.last_chunk::<8>()) {
        ends[..8].copy_from_slice(first);
        ends[8..].copy_from_slice(last);
    } else {
        ends[..8].iter_mut().zip(head).for_each(|(to, from)| *to = *from);
        ends[8..].iter_mut().rev().zip(tail.iter().rev()).for_each(|(to, from)| *to = *from);
    }
    u128::from_ne_bytes(ends)
}

impl<'a> Name<'a> {
    /// Stands for a file that only patterns for every name match.
    pub const IMAGINARY: &'static str =
        "\u{1}\u{1}\u{1}\u{1}\u{1}\u{1}\u{1}\u{1}\u{1}\u{1}\u{1}\u{1}\u{1}\u{1}\u{1}\u{1}";

    pub fn new(text: &'a str) -> Self {
        let trust = if text.is_ascii() { u128::MAX } else { 0 };
        Self { text, ends: pack(text.as_bytes(), text.as_bytes()) | CASE_BITS, trust }
    }
}

impl Filter {
    fn new(tokens: &[Token]) -> Self {
        let literal =
            |token: &Token| if let Token::Char(c @ '\0'..='\x7f') = token { Some(*c as u8) } else { None };
        let head: Vec<u8> = tokens.iter().map_while(literal).collect();
        let mut tail: Vec<u8> = tokens.iter().rev().map_while(literal).collect();
        tail.reverse();
        let mask = pack(&vec![0xff; head.len()], &vec![0xff; tail.len()]);
        Self { mask, bytes: pack(&head, &tail) | CASE_BITS }
    }

    #[inline]
    pub fn passes(&self, name: &Name) -> bool {
        (name.ends ^ self.bytes) & self.mask & name.trust == 0
    }
}

fn fold(c: char) -> char {
    if c.is_ascii() { c.to_ascii_lowercase() } else { c.to_lowercase().next().unwrap_or(c) }
}

impl NameGlob {
    fn parse(text: &str) -> Option<Self> {
        let (mut tokens, mut chars) = (Vec::new(), text.chars());
        while let Some(c) = chars.next() {
            tokens.push(match c {
                '*' if tokens.last() == Some(&Token::Many) => continue,
                '*' => Token::Many,
                '?' => Token::One,
                '\\' => Token::Char(fold(chars.next()?)),
                '[' => {
                    let (inside, rest) = chars.as_str().split_once(']')?;
                    chars = rest.chars();
                    Token::Class(class(inside))
                }
                _ => Token::Char(fold(c)),
            });
        }
        let (filter, pairs) = (Filter::new(&tokens), Pairs::of_literals(&tokens));
        (!tokens.is_empty()).then_some(Self { tokens, filter, pairs })
    }

    pub fn matches(&self, name: &Name) -> bool {
        let accepts = |token: &Token, &c: &char| match token {
            Token::Char(wanted) => *wanted == fold(c),
            Token::Class(ranges) => {
                let cases = [c, fold(c), c.to_ascii_uppercase()];
                ranges.iter().any(|&(low, high)| cases.iter().any(|c| (low..=high).contains(c)))
            }
            Token::One | Token::Many => true,
        };
        self.filter.passes(name)
            && wildcard(&self.tokens, name.text.chars(), |token| *token == Token::Many, accepts)
    }
}

/// Neither `!` nor `^` negates here, and a range that runs backwards is empty.
fn class(inside: &str) -> Vec<(char, char)> {
    let chars: Vec<char> = inside.chars().filter(|&c| c != '\\').collect();
    let (mut ranges, mut rest) = (Vec::new(), &chars[..]);
    loop {
        let (range, after) = match rest {
            [low, '-', high, after @ ..] => ((*low, *high), after),
            [one, after @ ..] => ((*one, *one), after),
            [] => return ranges,
        };
        ranges.push(range);
        rest = after;
    }
}

/// Matches items against a pattern in which some parts stand for any run of items. It goes back only to
/// the last such part, so no pattern takes more than quadratic time.
fn wildcard<P, I: Iterator + Clone>(
    pattern: &[P],
    mut items: I,
    is_run: impl Fn(&P) -> bool,
    accepts: impl Fn(&P, &I::Item) -> bool,
) -> bool {
    let (mut at, mut retry) = (0, None);
    loop {
        if pattern.get(at).is_some_and(&is_run) {
            at += 1;
            retry = Some((at, items.clone()));
            continue;
        }
        match (pattern.get(at), items.next()) {
            (None, None) => return true,
            (Some(_), None) => return false,
            (Some(part), Some(item)) if accepts(part, &item) => at += 1,
            _ => {
                let Some((after_run, rest)) = &mut retry else { return false };
                rest.next();
                (at, items) = (*after_run, rest.clone());
            }
        }
    }
}

impl Glob {
    /// `None` for a line that no path can match.
    pub fn parse(line: &str) -> Option<Self> {
        let trimmed = line.trim_end_matches(' ');
        let line = if trimmed.ends_with('\\') { line.get(..=trimmed.len()).unwrap_or(line) } else { trimmed };
        // No path is that long, and such a line would take a lot of memory.
        if line.starts_with('#') || line.len() > MAX_LINE {
            return None;
        }
        let (negated, line) = line.strip_prefix('!').map_or((false, line), |rest| (true, rest));
        let (dirs_only, line) = line.strip_suffix('/').map_or((false, line), |rest| (true, rest));
        let mut segments = if line.contains('/') { Vec::new() } else { vec![Segment::AnyDepth] };
        let line = if dirs_only { line.strip_suffix("/**").unwrap_or(line) } else { line };
        for name in line.strip_prefix('/').unwrap_or(line).split('/') {
            match name {
                "." | ".." => return None,
                "**" if matches!(segments.last(), Some(Segment::AnyDepth)) => {}
                "**" => segments.push(Segment::AnyDepth),
                _ => segments.push(Segment::Name(NameGlob::parse(name)?)),
            }
        }
        if matches!(segments.last(), Some(Segment::AnyDepth)) {
            segments.push(Segment::Name(NameGlob::parse("*")?));
        }
        Some(Self { segments, dirs_only, negated })
    }

    /// False if it is anchored at another name.
    pub(super) fn may_start_with(&self, name: &Name) -> bool {
        !matches!(&self.segments[0], Segment::Name(first) if !first.filter.passes(name))
    }

    pub(super) fn matches(&self, names: &[Name], is_dir: bool) -> bool {
        let accepts =
            |segment: &Segment, name: &&Name| matches!(segment, Segment::Name(glob) if glob.matches(name));
        (is_dir || !self.dirs_only)
            && self.segments.last().zip(names.last()).is_some_and(|(segment, name)| accepts(segment, &name))
            && wildcard(&self.segments, names.iter(), |segment| matches!(segment, Segment::AnyDepth), accepts)
    }
}

pub fn names(path: &str) -> Vec<Name<'_>> {
    path.split('/').map(Name::new).collect()
}

/// The label of the glob by which a list of them takes the file at `path`. A directory that matches takes
/// everything under it; among globs that match one path, the last decides.
pub fn deciding_match<'a, T>(globs: impl Iterator<Item = (&'a Glob, T)> + Clone, path: &str) -> Option<T> {
    // The client takes any path that starts with two dots for one outside the base.
    if path.starts_with("..") {
        return None;
    }
    let names = names(path);
    (1..=names.len()).find_map(|depth| {
        let last =
            globs.clone().filter(|(glob, _)| glob.matches(&names[..depth], depth < names.len())).last();
        last.filter(|(glob, _)| !glob.negated).map(|(_, label)| label)
    })
}
