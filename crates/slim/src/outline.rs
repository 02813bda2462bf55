//! The parts of a document that can move on their own, and the anchors that lead into them.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use crate::{links::attribute_values, marks::is_opening, prelude::*};

/// A heading with its subsections. A heading inside a list or a quote starts none.
pub(crate) struct Part {
    pub line: usize,
    /// 1 for `#`, up to 6.
    pub depth: usize,
    /// The heading's words, without markup.
    pub title: String,
    /// The heading's own lines, without the last line end.
    pub heading: Range<usize>,
    /// Whole lines. A comment above a heading that is about what follows belongs to what follows.
    pub span: Range<usize>,
}

/// Each part before those in it.
pub(crate) fn parts(document: &Document) -> Arc<Vec<Part>> {
    document.derived(|document| {
        let (source, start) = (&*document.source, document.body_start());
        let (mut parts, mut open) = (Vec::<Part>::new(), Vec::<usize>::new());
        // The comments since the last other block.
        let mut comments = Vec::<Range<usize>>::new();
        for (tag, range, title) in top_blocks(&source[start..]) {
            let line_start = source[..start + range.start].rfind('\n').map_or(0, |at| at + 1).max(start);
            let range = line_start..start + range.end;
            let text = &source[range.clone()];
            let Some(Tag::Heading { level, .. }) = tag else {
                if text.trim_start().starts_with("<!--") {
                    comments.push(range)
                } else {
                    comments.clear()
                }
                continue;
            };
            let first = |is_wanted: fn(&str) -> bool| {
                let found = comments.iter().find(|comment| is_wanted(&source[(*comment).clone()]));
                found.map_or(range.start, |comment| comment.start)
            };
            let own_start = first(|comment| comment.contains("ctxgate:"));
            let end_of_last = first(is_opening).min(own_start);
            while let Some(at) = open.pop_if(|at| parts[*at].depth >= level as usize) {
                parts[at].span.end = end_of_last;
            }
            open.push(parts.len());
            parts.push(Part {
                line: document.line_of(range.start),
                depth: level as usize,
                title,
                heading: range.start..range.start + text.trim_end().len(),
                span: own_start..source.len(),
            });
            comments.clear();
        }
        parts
    })
}

/// The blocks that stand in no other, each with its words if it is a heading. A rule line has no tag.
fn top_blocks(text: &str) -> Vec<(Option<Tag<'_>>, Range<usize>, String)> {
    let (mut blocks, mut depth) = (Vec::new(), 0);
    for (event, range) in Parser::new_ext(text, Options::ENABLE_TABLES).into_offset_iter() {
        match event {
            Event::Start(tag) => {
                blocks.extend((depth == 0).then(|| (Some(tag), range, String::new())));
                depth += 1;
            }
            Event::End(_) => depth -= 1,
            Event::Rule if depth == 0 => blocks.push((None, range, String::new())),
            Event::Text(words) | Event::Code(words) => {
                if let Some((Some(Tag::Heading { .. }), _, title)) = blocks.last_mut() {
                    *title += &words;
                }
            }
            _ => {}
        }
    }
    blocks
}

/// The names that a link's `#fragment` can have on GitHub, each with its offset.
pub(crate) fn anchors(document: &Document) -> Vec<(usize, String)> {
    let start = document.body_start();
    let (mut anchors, mut heading) = (Vec::new(), None::<String>);
    let mut repeats = FxHashMap::<String, usize>::default();
    for (event, range) in Parser::new(&document.source[start..]).into_offset_iter() {
        let range = start + range.start..start + range.end;
        match event {
            Event::Start(Tag::Heading { .. }) => heading = Some(String::new()),
            Event::Text(words) | Event::Code(words) => heading.iter_mut().for_each(|title| *title += &words),
            Event::End(TagEnd::Heading(_)) => {
                let title = heading.take().unwrap_or_default().to_lowercase().replace(' ', "-");
                let name: String =
                    title.chars().filter(|&c| c.is_alphanumeric() || "-_".contains(c)).collect();
                let repeat = *repeats.entry(name.clone()).and_modify(|repeat| *repeat += 1).or_default();
                anchors.push((range.start, if repeat == 0 { name } else { format!("{name}-{repeat}") }));
            }
            Event::Html(_) | Event::InlineHtml(_) => {
                let names = attribute_values(&document.source, range, ["id", "name"]);
                anchors.extend(names.map(|name| (name.start, document.source[name].to_lowercase())));
            }
            _ => {}
        }
    }
    anchors
}

/// A short file name for a title.
pub(crate) fn slug(title: &str) -> String {
    // A label such as "IMPORTANT:" says nothing about the subject.
    let is_label = |word: &str| word.len() > 4 && word.bytes().all(|byte| byte.is_ascii_uppercase());
    let title = title.split_once(": ").filter(|(word, _)| is_label(word)).map_or(title, |(_, rest)| rest);
    let title = title.split(['(', '—', ':']).find(|part| part.contains(char::is_alphabetic)).unwrap_or(title);
    let words = title.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let words = words.skip_while(|word| word.bytes().all(|byte| byte.is_ascii_digit())).take(5);
    let mut slug = words.collect::<Vec<_>>().join("-").to_ascii_lowercase();
    slug.truncate(48);
    match slug.trim_end_matches('-') {
        // On some file systems these would be taken for instruction files.
        "" | "claude" | "agents" => format!("{slug}-notes").trim_start_matches('-').into(),
        name => name.into(),
    }
}
