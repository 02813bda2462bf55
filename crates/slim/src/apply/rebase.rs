//! Writes drafts out. Text is copied byte for byte, but for paths that would no longer lead where they did.

use percent_encoding::percent_decode_str;
use rayon::prelude::*;

use super::{
    draft::{Drafts, Piece},
    imports,
    place::Placed,
};
use crate::{
    links::{Form, links, rebased, relative, url},
    outline::anchors,
    prelude::*,
    tree::document_at,
};

/// A file's path, and an anchor in it. The anchor is empty for the file as a whole.
type Address = (String, String);

struct Rebase<'a> {
    world: &'a World,
    drafts: &'a Drafts<'a>,
    /// Where each address that changes is afterwards.
    addresses: FxHashMap<Address, Address>,
}

/// The new text of each file that changes, or `None` if it goes.
pub(super) fn texts(drafts: &Drafts, documents: &[String]) -> Vec<(String, Option<String>)> {
    let Drafts { world, placed, .. } = drafts;
    let mut rebase = Rebase { world, drafts, addresses: FxHashMap::default() };
    rebase.addresses = rebase.new_addresses();
    let mut texts: Vec<_> = (drafts.files.iter())
        .map(|(path, pieces)| (path.clone(), (!pieces.is_empty()).then(|| rebase.write(path, pieces))))
        .collect();

    let instructions =
        world.layout().files().iter().filter_map(|file| world.view().root.relative(&file.real));
    let others: BTreeSet<&str> = instructions.chain(documents.iter().map(String::as_str)).collect();
    // A link to a moved text holds its file's name, or that of a link to the file.
    let names: BTreeSet<&str> =
        placed.iter().flat_map(|one| [file_name(&one.source), file_name(&one.asked.file)]).collect();
    let is_candidate = |path: &str| {
        let mentions = |text: String| {
            [claude::INSTRUCTIONS, claude::AGENTS].iter().chain(&names).any(|name| text.contains(name))
        };
        let is_importer = || drafts.unimported.iter().any(|(file, _)| world.show(*file) == path);
        !drafts.files.contains_key(path)
            && (is_importer() || is_prose(path) && world.snapshot().text(path).is_some_and(mentions))
    };
    texts.par_extend(others.into_par_iter().filter(|path| is_candidate(path)).filter_map(|path| {
        let old = document_at(world, path)?;
        let new = rebase.copy(path, &old, 0..old.source.len(), path);
        (new != *old.source).then(|| (path.to_owned(), Some(new)))
    }));
    texts
}

impl Rebase<'_> {
    /// Joins pieces in the line ends of the file at `path`, or else of the first file that they come from.
    fn join(
        &self,
        path: &str,
        pieces: &[Piece],
        mut copy: impl FnMut(&str, &Document, Range<usize>, usize) -> String,
    ) -> String {
        let origin = |piece: &Piece| match piece {
            Piece::Copy(from, _) => document_at(self.world, from),
            _ => None,
        };
        let model = document_at(self.world, path).or_else(|| pieces.iter().find_map(origin));
        let is_crlf = |document: &Document| document.source.contains("\r\n");
        let has_crlf = model.is_some_and(|model| is_crlf(&model));
        let converted =
            |text: &str| text.replace("\r\n", "\n").replace('\n', if has_crlf { "\r\n" } else { "\n" });
        let mut text = String::new();
        for piece in pieces {
            match piece {
                Piece::New(new) => text += &converted(new),
                Piece::Gap => {
                    while !text.is_empty() && !text.ends_with("\n\n") && !text.ends_with("\n\r\n") {
                        text += &converted("\n");
                    }
                }
                Piece::Copy(from, span) => {
                    let Some(document) = document_at(self.world, from) else { continue };
                    let copied = copy(from, &document, span.clone(), text.len());
                    text += &if is_crlf(&document) == has_crlf { copied } else { converted(&copied) };
                }
            }
        }
        text
    }

    fn write(&self, path: &str, pieces: &[Piece]) -> String {
        self.join(path, pieces, |from, document, span, _| self.copy(from, document, span, path))
    }

    /// An anchor's name depends on the equal headings above it, so each draft is laid out to learn the new ones.
    fn new_addresses(&self) -> FxHashMap<Address, Address> {
        let mut addresses = FxHashMap::default();
        for (path, pieces) in &self.drafts.files {
            let mut olds = Vec::new();
            let text = self.join(path, pieces, |from, document, span, start| {
                let inside = anchors(document).into_iter().filter(|(at, _)| span.contains(at));
                olds.extend(inside.map(|(at, name)| {
                    let lines_above = document.source[span.start..at].matches('\n').count();
                    (start, lines_above, (from.to_owned(), name))
                }));
                document.source[span].to_owned()
            });
            let new = Document::parse(text.into());
            let mut news: Vec<_> =
                anchors(&new).into_iter().map(|(at, name)| (new.line_of(at), name)).collect();
            for (start, lines_above, old) in olds {
                let line = new.line_of(start) + lines_above;
                let found = news.iter().position(|(own, _)| *own == line);
                addresses.extend(found.map(|at| (old, (path.clone(), news.remove(at).1))));
            }
        }
        // A link to a file that keeps a pointer still works, and mending it would only swell the diff.
        let is_deleted = |one: &&Placed| self.drafts.files.get(&one.source).is_some_and(Vec::is_empty);
        for one in self.drafts.placed.iter().filter(is_deleted) {
            addresses.insert((one.source.clone(), String::new()), (one.target.clone(), String::new()));
        }
        addresses.retain(|old, new| old != new);
        addresses
    }

    /// A range of the file `from`, as it has to read in the file `to`.
    fn copy(&self, from: &str, document: &Document, span: Range<usize>, to: &str) -> String {
        let mut edits = imports::edits(self.drafts, from, &span, to);
        edits.extend(links(document).spans.iter().filter_map(|(range, form)| {
            let written = Some(&document.source[range.clone()]).filter(|_| span.contains(&range.start))?;
            let new = match form {
                Form::Url => self.url(written, from, to),
                Form::Code => self.mention(written, from),
            };
            Some((range.clone(), new?))
        }));
        edits.sort_by_key(|(range, _)| range.start);
        let (mut text, mut at) = (String::new(), span.start);
        for (range, new) in edits {
            if at <= range.start && range.end <= span.end {
                text.extend([&document.source[at..range.start], &new]);
                at = range.end;
            }
        }
        text + &document.source[at..span.end]
    }

    /// Where an address is afterwards, if that is elsewhere. `path` may lead through links.
    fn moved(&self, path: &str, anchor: &str) -> Option<&Address> {
        let root = &self.world.view().root;
        let real = self.world.real_file(&root.join(path))?;
        let anchor = percent_decode_str(anchor).decode_utf8_lossy().to_lowercase();
        self.addresses.get(&(root.relative(&real)?.to_owned(), anchor))
    }

    fn url(&self, written: &str, from: &str, to: &str) -> Option<String> {
        let (path, suffix) = written.split_at(written.find(['#', '?']).unwrap_or(written.len()));
        let is_elsewhere = path.contains([':', '{', '$']) || path.starts_with("//") || path.starts_with('~');
        if written.is_empty() || is_elsewhere {
            return None;
        }
        let (decoded, is_rooted) = (percent_decode_str(path).decode_utf8_lossy(), path.starts_with('/'));
        let old = match path {
            "" => Some(from.to_owned()),
            _ => join(if is_rooted { "" } else { parent(from) }, &decoded),
        };
        if let Some((file, anchor)) = old.and_then(|old| self.moved(&old, suffix.trim_start_matches('#'))) {
            let anchor = if anchor.is_empty() { String::new() } else { format!("#{anchor}") };
            return Some(match is_rooted {
                true => format!("/{}{anchor}", url(file)),
                false if file == to && !anchor.is_empty() => anchor,
                false => url(&relative(parent(to), file)) + &anchor,
            });
        }
        match path {
            "" => (from != to).then(|| url(&relative(parent(to), from)) + suffix),
            _ if is_rooted || parent(from) == parent(to) => None,
            _ => Some(rebased(path, &url(parent(from)), &url(parent(to))) + suffix),
        }
    }

    /// A path in a code span is written from its own file's directory, or from the root.
    fn mention(&self, written: &str, from: &str) -> Option<String> {
        let (path, anchor) = written.split_once('#').unwrap_or((written, ""));
        let mut paths = [parent(from), ""].into_iter().filter_map(|dir| join(dir, path));
        let path = paths.find(|path| self.world.snapshot().node(path).is_some())?;
        let (file, anchor) = self.moved(&path, anchor).filter(|_| !claude::is_directory_file(written))?;
        Some(if anchor.is_empty() { file.clone() } else { format!("{file}#{anchor}") })
    }
}
