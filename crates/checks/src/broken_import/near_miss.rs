//! Text that is nearly an import of a file which exists, and that the client does not take for one.

use ctxgate_context::{document::shifted, is_importable};

use crate::{prelude::*, text::verbatim};

/// No more of one file are looked at, and no longer path.
const MAX_CANDIDATES: usize = 1000;
const MAX_PATH: usize = 200;

pub(super) struct Candidate {
    /// From the `@` to the end of the path.
    pub span: Range<usize>,
    /// With `/` between names.
    pub path: String,
    pub fault: &'static str,
}

/// What an input method for Chinese or Japanese writes for `@`.
const WIDE_SIGN: &str = "＠";

pub(super) fn candidates(document: &Document) -> Arc<Vec<Candidate>> {
    document.derived(|document| {
        if !document.has_at_sign {
            return Vec::new();
        }
        let read = |part: &Document| if part.has_at_sign { verbatim(&part.visible()) } else { Vec::new() };
        let shift =
            |all: &mut Vec<_>, own: &Vec<_>, start| all.extend(own.iter().map(|span| shifted(span, start)));
        let (visible, hidden) = (document.visible(), document.read_in_parts(read, shift));
        let is_in_prose = |at: &usize| {
            !hidden.get(hidden.partition_point(|part| part.end <= *at)).is_some_and(|part| part.contains(at))
        };
        let signs = ["@", WIDE_SIGN]
            .into_iter()
            .flat_map(|sign| memchr::memmem::find_iter(visible.as_bytes(), sign))
            .filter(is_in_prose);
        signs.take(MAX_CANDIDATES).flat_map(|at| at_sign(&visible, at)).collect()
    })
}

/// Each way to read a path after the `@` at `at`: up to each extension on its line.
fn at_sign(text: &str, at: usize) -> Vec<Candidate> {
    let before = text[..at].chars().next_back().filter(|c| !c.is_whitespace() && !"*_[>".contains(*c));
    // As in an address, or where the sign is escaped on purpose.
    if before.is_some_and(|c| c.is_ascii() && !matches!(c, '(' | ':')) {
        return Vec::new();
    }
    let is_wide = text[at..].starts_with(WIDE_SIGN);
    let start = at + if is_wide { WIDE_SIGN.len() } else { 1 };
    let line = text[start..text.floor_char_boundary(at + MAX_PATH)].lines().next().unwrap_or_default();
    // Within a sentence, a sign with a space after it is the word "at".
    let starts_line = text[..at].chars().next_back().is_none_or(|c| c == '\n');
    let mut between = ["import ", "include ", "import:", "include:", "\"", "'"]
        .into_iter()
        .chain(starts_line.then_some(" "));
    let keyword = between.find_map(|word| line.strip_prefix(word));
    let rest = keyword.map_or(line, |rest| rest.trim_start_matches([' ', '"', '\'']));
    let ends = rest.match_indices('.').filter_map(|(dot, _)| {
        let length = rest[dot + 1..].bytes().take_while(u8::is_ascii_alphanumeric).count();
        (length > 0).then_some(dot + 1 + length)
    });
    let candidate = |end: usize| {
        let (written, after) = rest.split_at(end);
        let plain = written.replace("\\ ", "\0");
        let fault = match () {
            _ if keyword.is_some() => "an import is the `@` and the path, with nothing between",
            _ if is_wide => "an import starts with the ASCII `@`, not the full-width one",
            _ if plain.contains('\\') => "a backslash ends the path",
            _ if plain.contains(' ') => "a space ends the path, unless a backslash stands before it",
            _ if before.is_some() => "an import has to follow a space",
            _ if after.starts_with(|c: char| !c.is_ascii() && !c.is_whitespace()) => {
                "the client takes the text after it for a part of the name, up to the next space"
            }
            _ => return None,
        };
        let span = at..start + line.len() - after.len();
        Some(Candidate { span, path: plain.replace('\\', "/").replace('\0', " "), fault })
    };
    ends.take(4).filter_map(candidate).collect()
}

/// The near misses of one file, unless it imports their files some other way.
pub(super) fn find(check: &dyn Declared, side: &Side, id: FileId) -> Vec<Finding> {
    let finding = |candidate: &Candidate| {
        let real = side.world.real_file(&side.real(id).parent().join(&candidate.path))?;
        if !is_importable(&real) || side.imported_by(id).chain([id]).any(|known| *side.real(known) == real) {
            return None;
        }
        let written = &side.world.document(id).source[candidate.span.clone()];
        let message = format!("`{written}` in {} loads nothing: {}", side.world.show(id), candidate.fault);
        let help = format!(
            "write `@{}`, with a space before and after it. If it is not meant to load, drop the `@`",
            candidate.path.replace(' ', "\\ ")
        );
        let finding = Finding::new(check, side.spot_at(id, candidate.span.clone()), message);
        Some(finding.subject(&candidate.path).help(help).level(Level::Warning).reach_of(id))
    };
    candidates(side.world.document(id)).iter().filter_map(finding).collect()
}
