//! The places in a document that name another file, so that they can be rewritten when either moves.

use pulldown_cmark::{Event, LinkType, Options, Parser, Tag};

use crate::prelude::*;

pub(crate) enum Form {
    /// The destination of a link, of an image, of a definition or of an HTML tag.
    Url,
    /// The name of a Markdown file in a code span.
    Code,
}

#[derive(Default)]
pub(crate) struct Links {
    pub spans: Vec<(Range<usize>, Form)>,
    /// Where each link of the form `[text][label]` starts, with the definition that it needs.
    pub definitions: Vec<(usize, Range<usize>)>,
}

pub(crate) fn links(document: &Document) -> Arc<Links> {
    document.derived(|document| {
        let (source, start, mut links) = (&*document.source, document.body_start(), Links::default());
        let shifted = |range: &Range<usize>| start + range.start..start + range.end;
        let options = Options::ENABLE_TABLES | Options::ENABLE_FOOTNOTES;
        let mut events = Parser::new_ext(&source[start..], options).into_offset_iter();
        for (_, definition) in events.reference_definitions().iter() {
            let range = shifted(&definition.span);
            let colon = source[range.clone()].find("]:");
            let url = colon.map(|at| destination(source, range.start + at + 2..range.end));
            links.spans.extend(url.map(|url| (url, Form::Url)));
        }
        while let Some((event, range)) = events.next() {
            let range = shifted(&range);
            match event {
                Event::Start(Tag::Link { link_type, id, .. } | Tag::Image { link_type, id, .. }) => {
                    let opening = source[range.clone()].rfind("](").filter(|_| link_type == LinkType::Inline);
                    let url = opening.map(|at| destination(source, range.start + at + 2..range.end));
                    links.spans.extend(url.map(|url| (url, Form::Url)));
                    let definition = events.reference_definitions().get(&id);
                    links.definitions.extend(definition.map(|it| (range.start, shifted(&it.span))));
                }
                Event::Html(_) | Event::InlineHtml(_) => {
                    let urls = attribute_values(source, range, ["href", "src"]);
                    links.spans.extend(urls.map(|url| (url, Form::Url)));
                }
                Event::Code(code) if code.contains(".md") && !code.contains([' ', '@']) => {
                    let at = source[range.clone()].find(&*code).map(|at| range.start + at);
                    links.spans.extend(at.map(|at| (at..at + code.len(), Form::Code)));
                }
                _ => {}
            }
        }
        links.spans.sort_by_key(|(span, _)| span.start);
        links
    })
}

/// The destination at the start of `range`, without the angle brackets that it may have.
fn destination(source: &str, range: Range<usize>) -> Range<usize> {
    let text = source[range.clone()].trim_start();
    let start = range.end - text.len();
    if let Some(length) = text.strip_prefix('<').and_then(|rest| rest.find('>')) {
        return start + 1..start + 1 + length;
    }
    let mut depth = 0;
    let length = text.find(|c: char| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        depth < 0 || c.is_whitespace()
    });
    start..start + length.unwrap_or(text.len())
}

/// The quoted values of these attributes in some HTML.
pub(crate) fn attribute_values<'a>(
    source: &'a str,
    html: Range<usize>,
    names: [&'static str; 2],
) -> impl Iterator<Item = Range<usize>> + 'a {
    let text = &source[html.clone()];
    text.match_indices('=').filter_map(move |(at, _)| {
        let name = text[..at].rsplit(char::is_whitespace).next()?;
        let quote = text[at + 1..].chars().next().filter(|c| "\"'".contains(*c) && names.contains(&name))?;
        let start = html.start + at + 2;
        Some(start..start + text[at + 2..].find(quote)?)
    })
}

/// The way from the directory `from` to `to`, both from the root.
pub(crate) fn relative(from: &str, to: &str) -> String {
    let [from, to] =
        [from, to].map(|path| path.split('/').filter(|name| !name.is_empty()).collect::<Vec<_>>());
    let shared = from.iter().zip(&to).take_while(|(a, b)| a == b).count();
    let names: Vec<&str> = from[shared..].iter().map(|_| "..").chain(to[shared..].iter().copied()).collect();
    if names.is_empty() { ".".into() } else { names.join("/") }
}

/// A path as the destination of a link.
pub(crate) fn url(path: &str) -> String {
    let escape = |c: char| if " ()<>#?%\"".contains(c) { format!("%{:02X}", c as u8) } else { c.into() };
    path.chars().map(escape).collect()
}

/// A relative path that is written for the directory `from`, as it has to be for `to`.
pub(crate) fn rebased(path: &str, from: &str, to: &str) -> String {
    match join(from, path) {
        Some(target) => relative(to, &target) + if path.ends_with('/') { "/" } else { "" },
        // It leaves the repository, as links to GitHub's own pages do.
        None => format!("{}/{path}", relative(to, from)),
    }
}
