//! Finds credentials, and keeps them out of output.

mod candidates;
mod certainty;
mod masked;
mod patterns;

use std::{ops::Range, sync::Arc};

use candidates::Candidates;
pub use certainty::{Certainty, is_credential_file};
use ctxgate_context::Document;
pub use masked::Masked;
pub use patterns::ASSIGNED;

const MASK: &str = "********";
/// So many distinct values are also looked for where they stand again without a name.
const MAX_ECHOES: usize = 200;

pub struct Secret {
    pub kind: &'static str,
    pub span: Range<usize>,
    pub certainty: Certainty,
}

impl Secret {
    fn masked_only(span: Range<usize>) -> Self {
        Self { kind: patterns::ASSIGNED, span, certainty: Certainty::Possible }
    }
}

/// The credentials in one text, in order.
pub struct Secrets(pub Vec<Secret>);

impl Secrets {
    pub fn find(text: &str) -> Self {
        Self::in_file("", text)
    }

    /// Those in a document's source, which is searched only once.
    pub fn of(path: &str, document: &Document) -> Arc<Self> {
        if is_credential_file(path) {
            return Arc::new(Self::in_file(path, &document.source));
        }
        document.derived(|document| match &*document.source {
            // A private key can reach from one part into the next.
            text if ["\0", "-----BEGIN "]
                .iter()
                .any(|it| memchr::memmem::find(text.as_bytes(), it.as_bytes()).is_some()) =>
            {
                Self::in_file("", text)
            }
            text => Self::among(
                document.read_in_parts(|part| Candidates::find(&part.source), Candidates::append),
                text,
            ),
        })
    }

    /// The credentials in the file at `path`, whose name may say that it holds nothing else.
    fn in_file(path: &str, text: &str) -> Self {
        if text.contains('\0') {
            return Self::between_nuls(path, text);
        }
        let mut found = Self::among(Candidates::find(text), text);
        if !is_credential_file(path) {
            return found;
        }
        found.0.extend(private_parts(path, text).map(Secret::masked_only));
        found.merged()
    }

    /// The client reads every file as UTF-8. In UTF-16 of either byte order, it then sees ASCII with a NUL
    /// beside each letter, which a person or a model reads with ease.
    fn between_nuls(path: &str, text: &str) -> Self {
        let offsets: Vec<usize> = (0..text.len()).filter(|&at| text.as_bytes()[at] != 0).collect();
        let mut found = Self::in_file(path, &text.replace('\0', ""));
        for Secret { span, .. } in &mut found.0 {
            *span = offsets[span.start]..offsets[span.end - 1] + 1;
        }
        found
    }

    /// Values of a known form, random words near them, and every other place where one of these stands.
    fn among(candidates: Candidates, text: &str) -> Self {
        let rated = candidates.forms.into_iter().filter_map(|(kind, span)| {
            certainty::rate(kind, text, span).map(|(span, certainty)| Secret { kind, span, certainty })
        });
        let mut found = Self(rated.collect()).merged();
        let nearby = found.near_cues(candidates.random_words, text);
        found.0.extend(nearby.into_iter().map(|span| Secret {
            certainty: certainty::of_bare_value(text, span.clone()),
            ..Secret::masked_only(span)
        }));
        let values =
            found.values(text).map(|(_, value)| value).filter(|value| certainty::looks_generated(value, 10));
        let echoes: Vec<_> =
            values.flat_map(|value| text.match_indices(value).map(|(at, _)| at..at + value.len())).collect();
        found.0.extend(echoes.into_iter().map(Secret::masked_only));
        found.merged()
    }

    /// The first [`MAX_ECHOES`], each with its value in the text that they were found in.
    fn values<'t>(&self, text: &'t str) -> impl Iterator<Item = (Certainty, &'t str)> {
        self.0.iter().take(MAX_ECHOES).map(|secret| (secret.certainty, &text[secret.span.clone()]))
    }

    /// Those of the random-looking `words` that stand near a credential or near a word for one.
    fn near_cues(&self, mut words: Vec<Range<usize>>, text: &str) -> Vec<Range<usize>> {
        const NEAR: usize = 100;
        const CUES: &str = "key,secret,token,pass,pwd,auth,credential,login,log in,mysql,redis,cookie";
        words.retain(|span| {
            let before =
                text[text.floor_char_boundary(span.start.saturating_sub(NEAR))..span.start].to_lowercase();
            let before = before.rsplit("\n\n").next().unwrap_or_default();
            let next = self.0.partition_point(|secret| secret.span.end + NEAR < span.start);
            let is_near = self.0.get(next).is_some_and(|secret| {
                secret.span.start < span.end + NEAR && secret.certainty > Certainty::Possible
            });
            is_near || CUES.split(',').any(|cue| before.contains(cue))
        });
        words
    }

    /// Sorted, with overlaps joined. The sort is stable, so of two patterns for one value the first stays.
    fn merged(mut self) -> Self {
        self.0.sort_by_key(|secret| secret.span.start);
        self.0.dedup_by(|later, earlier| {
            let overlaps = later.span.start < earlier.span.end;
            if overlaps {
                earlier.span.end = earlier.span.end.max(later.span.end);
                if earlier.certainty < later.certainty
                    && (earlier.certainty == Certainty::Possible || earlier.span.start < later.span.start)
                {
                    (earlier.kind, earlier.certainty) = (later.kind, later.certainty);
                }
            }
            overlaps
        });
        self
    }

    /// `text` without the values of credentials. For a part of a document, use [`Masked`].
    pub fn mask(text: &str) -> String {
        Self::find(text).mask_part(text, 0..text.len())
    }

    /// A part of the text that these were found in, with each of their lines masked.
    pub fn mask_part(&self, text: &str, part: Range<usize>) -> String {
        let (mut masked, mut at) = (String::new(), part.start);
        let first = self.0.partition_point(|secret| secret.span.end <= part.start);
        for secret in
            self.0[first..].iter().take_while(|secret| secret.span.start < part.end && !part.is_empty())
        {
            let hidden = secret.span.start.max(at)..secret.span.end.min(part.end);
            masked += &text[at..hidden.start];
            masked += &vec![MASK; text[hidden.clone()].split('\n').count()].join("\n");
            at = hidden.end;
        }
        masked + &text[at..part.end]
    }

    /// Masks these values in a message, where they can stand without the words that gave them away.
    pub(crate) fn scrub(&self, source: &str, message: String) -> String {
        let values = self
            .values(source)
            .filter(|&(own, value)| own > Certainty::Possible || certainty::looks_generated(value, 8))
            .flat_map(|(_, value)| value.lines())
            .filter(|value| value.len() >= 8);
        values.fold(message, |message, value| {
            // A link's target is quoted decoded, and a statement in lower case and split at its hyphens.
            let decoded = percent_encoding::percent_decode_str(value).decode_utf8_lossy();
            let lower = value.to_lowercase();
            let words = lower.replace('-', " ");
            let pieces = value.split(|c: char| !c.is_ascii_alphanumeric());
            let pieces = pieces.filter(|piece| certainty::looks_generated(piece, 8));
            let mask = |message: String, form: &str| message.replace(form, MASK);
            let message = [value, &decoded, &lower, &words].into_iter().fold(message, mask);
            pieces.fold(message, |message, piece| mask(mask(message, piece), &piece.to_lowercase()))
        })
    }
}

/// What is masked in a file that exists to hold credentials: all but the names of its variables, and the
/// plain words and numbers that harmless ones are set to. A comment often keeps an old value.
fn private_parts(path: &str, text: &str) -> impl Iterator<Item = Range<usize>> {
    const SENSITIVE: [&str; 8] = ["KEY", "SECRET", "TOKEN", "PASS", "PWD", "AUTH", "SALT", "PIN"];
    let is_name = |name: &str| {
        let name = name.trim_start_matches(['\u{feff}', ' ']).trim_start_matches("export ").trim();
        name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_.-".contains(&byte))
            && !certainty::looks_generated(name, 12)
    };
    // In `.env`, a line of plain words that is no comment holds no value.
    let is_sentence = |line: &str| {
        path.contains(".env")
            && line.matches(' ').count() > 1
            && line.bytes().all(|byte| byte.is_ascii_lowercase() || b" ./".contains(&byte))
    };
    super::lines(text, 0..text.len()).filter_map(move |(at, line)| {
        let (end, line) = (at + line.len(), line.trim_start());
        let value = match line.split_once('=').filter(|(name, value)| is_name(name) && *value != "=") {
            Some((name, value)) => {
                let is_plain = value.len() < 12
                    && (value.bytes().all(|byte| byte.is_ascii_lowercase())
                        || value.bytes().all(|byte| byte.is_ascii_digit()));
                let is_sensitive = SENSITIVE.iter().any(|word| name.to_uppercase().contains(word));
                if is_plain && !is_sensitive { "" } else { value }
            }
            None if is_sentence(line) => "",
            None => line.trim_start_matches(['#', ' ']),
        };
        (!value.is_empty()).then(|| end - value.len()..end)
    })
}
