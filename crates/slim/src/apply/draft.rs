//! Lays out each file that the moves change, as pieces of the old files and a few new lines.

use super::{
    frontmatter,
    notes::Note,
    place::{Placed, has_other_readers, may_take_paths},
};
use crate::{
    links::{links, relative, url},
    prelude::*,
    tree::document_at,
};

pub(super) enum Piece {
    /// A range of the file at this path, as it was.
    Copy(String, Range<usize>),
    New(String),
    /// A blank line, unless one is there or nothing is.
    Gap,
}

pub(super) struct Drafts<'a> {
    pub world: &'a World,
    pub placed: &'a [Placed],
    /// A file without pieces is deleted.
    pub files: BTreeMap<String, Vec<Piece>>,
    /// The imports that become links, by their file and their index in it.
    pub unimported: FxHashSet<(FileId, usize)>,
    pub notes: Vec<Note>,
}

impl<'a> Drafts<'a> {
    pub fn new(world: &'a World, placed: &'a [Placed]) -> Self {
        let (files, unimported, notes) = Default::default();
        let mut drafts = Self { world, placed, files, unimported, notes };
        let mut by_source = BTreeMap::<&str, Vec<&Placed>>::new();
        for one in placed {
            match (one.stays_put(), one.asked.to) {
                (true, Destination::Rule) => drafts.scope(one.file, &one.source, &one.asked.paths),
                (true, _) => {}
                (false, _) if one.is_wrapped => drafts.wrap(one),
                (false, _) => {
                    drafts.give(one);
                    by_source.entry(&one.source).or_default().push(one);
                }
            }
        }
        for (source, mut moves) in by_source {
            moves.sort_by_key(|one| one.span.start);
            drafts.files.insert(source.into(), remainder(world, &moves));
        }
        for one in placed.iter().filter(|one| one.heading.is_none()) {
            for importer in world.layout().file_ids() {
                let imports = world.layout().file(importer).imports.iter().enumerate();
                let of_it = imports.filter(|(_, import)| import.file() == Some(one.file));
                drafts.unimported.extend(of_it.map(|(index, _)| (importer, index)));
            }
        }
        for one in placed.iter().filter(|one| one.asked.to == Destination::Rule) {
            drafts.scope_imports(one, one.file, &one.span);
        }
        drafts
    }

    /// Gives a file `paths` where it stands.
    fn scope(&mut self, file: FileId, path: &str, paths: &[String]) {
        let document = self.world.document(file);
        let body = Piece::Copy(path.into(), document.body_start()..document.source.len());
        self.files.insert(path.into(), vec![Piece::New(frontmatter::with_paths(document, paths)), body]);
    }

    /// Writes a rule that only imports a document. The document needs the `paths` too, or it loads at launch.
    fn wrap(&mut self, one: &Placed) {
        self.scope(one.file, &one.source, &one.asked.paths);
        let import = relative(parent(&one.target), &one.source).replace(' ', "\\ ");
        let rule = format!("{}@{import}\n", frontmatter::of_rule(&one.asked.paths));
        self.files.insert(one.target.clone(), vec![Piece::New(rule)]);
    }

    /// Adds a move's text to its target.
    fn give(&mut self, one: &Placed) {
        let world = self.world;
        let pieces = self.files.entry(one.target.clone()).or_insert_with(|| {
            let description = one.asked.description.as_deref().unwrap_or_default();
            vec![match (document_at(world, &one.target), one.asked.to) {
                (Some(old), _) => Piece::Copy(one.target.clone(), 0..old.source.len()),
                (None, Destination::Rule) => Piece::New(frontmatter::of_rule(&one.asked.paths)),
                (None, Destination::Skill) => {
                    Piece::New(frontmatter::of_skill(file_name(parent(&one.target)), description))
                }
                (None, _) => Piece::Gap,
            }]
        });
        let text = &world.document(one.file).source[one.span.clone()];
        let span = one.span.start..one.span.start + without_blank_end(text).len();
        pieces.extend([Piece::Gap, Piece::Copy(one.source.clone(), span)]);
        pieces.extend(missing_definitions(world, one, |at| one.span.contains(&at)));
    }

    /// A rule's imports load at launch unless they have `paths` of their own. So a document that only this
    /// text imports gets the rule's, and any other import becomes a link.
    fn scope_imports(&mut self, one: &Placed, file: FileId, span: &Range<usize>) {
        let (world, layout, document) = (self.world, self.world.layout(), self.world.document(file));
        for (index, import) in document.imports.iter().enumerate() {
            let Some(imported) = layout.file(file).imports[index].file() else { continue };
            if !span.contains(&import.span.start) || self.unimported.contains(&(file, index)) {
                continue;
            }
            let path = world.show(imported);
            let is_shared = layout.references().filter(|other| other.file() == Some(imported)).count() > 1;
            let whole = 0..world.document(imported).source.len();
            if may_take_paths(world, imported) && !is_shared && !self.files.contains_key(&path) {
                self.scope(imported, &path, &one.asked.paths);
                self.scope_imports(one, imported, &whole);
            } else {
                self.unimported.insert((file, index));
                let text =
                    format!("the import of {path} is now a link, since a rule's imports load at launch");
                let line = document.line_of(import.span.start);
                self.notes.push(Note { path: world.show(file), line, text });
            }
        }
    }
}

/// Up to the end of the last line that is not blank.
fn without_blank_end(text: &str) -> &str {
    let end = text.trim_end().len();
    &text[..text[end..].find('\n').map_or(text.len(), |at| end + at + 1)]
}

/// What is left of a file after `moves`, which are all out of it and in order.
fn remainder(world: &World, moves: &[&Placed]) -> Vec<Piece> {
    let (first, document) = (moves[0], world.document(moves[0].file));
    let (source, has_readers) = (&first.source, has_other_readers(world, first.file));
    let (mut pieces, mut at) = (Vec::new(), 0);
    for one in moves {
        pieces.push(Piece::Copy(source.clone(), at..one.span.start));
        at = one.span.end;
        // Anything may name a file that is no rule, so one that is emptied says where its text went.
        let keeps_file = one.heading.is_none()
            && (!world.is_rule(one.file) || one.span.start > 0 || is_linked(world, one));
        if has_readers || keeps_file || one.asked.to == Destination::Pointer {
            let heading = one.heading.clone().map(|heading| format!("{}\n\n", &document.source[heading]));
            pieces.push(Piece::New(heading.unwrap_or_default() + &pointer(one, source) + "\n"));
            pieces.extend((at < document.source.len()).then_some(Piece::Gap));
        }
    }
    pieces.push(Piece::Copy(source.clone(), at..document.source.len()));
    pieces.retain(|piece| !matches!(piece, Piece::Copy(_, span) if span.is_empty()));
    if let Some(Piece::Copy(_, span)) = pieces.last_mut().filter(|_| at == document.source.len()) {
        span.end = span.start + without_blank_end(&document.source[span.clone()]).len();
    }
    pieces.extend(missing_definitions(world, first, |at| !moves.iter().any(|one| one.span.contains(&at))));
    // An import of the file would break without it, and a `CLAUDE.md` that goes lets an `AGENTS.md` load.
    if pieces.is_empty() && first.heading.is_some() {
        pieces.extend(moves.iter().map(|one| Piece::New(pointer(one, source) + "\n")));
    }
    pieces
}

/// Whether a rule is reached through a link, which would dangle without it.
fn is_linked(world: &World, one: &Placed) -> bool {
    let places = world.layout().places();
    let mut rules = places.iter().flat_map(|(_, place)| &place.rules);
    rules.any(|rule| rule.reference.file() == Some(one.file) && !rule.via.is_empty())
}

/// Copies of the link definitions that some of a source's text uses, and that stand outside that text.
fn missing_definitions(world: &World, one: &Placed, is_inside: impl Fn(usize) -> bool) -> Vec<Piece> {
    let links = links(world.document(one.file));
    let needed = links.definitions.iter().filter(|(used, at)| is_inside(*used) && !is_inside(at.start));
    let mut needed: Vec<Range<usize>> = needed.map(|(_, definition)| definition.clone()).collect();
    needed.sort_by_key(|definition| definition.start);
    needed.dedup();
    let gap = (!needed.is_empty()).then_some(Piece::Gap);
    let copies =
        needed.into_iter().flat_map(|it| [Piece::Copy(one.source.clone(), it), Piece::New("\n".into())]);
    gap.into_iter().chain(copies).collect()
}

/// The line in the file `from` that says where a move's text is, and when to read it.
pub(super) fn pointer(one: &Placed, from: &str) -> String {
    let link = format!("[{}]({})", one.holder(), url(&relative(parent(from), one.holder())));
    let description = one.asked.description.as_deref().map(|text| text.trim().trim_end_matches('.'));
    match (one.asked.to, description.filter(|text| !text.is_empty())) {
        (_, Some(description)) => format!("{description}: read {link}."),
        (Destination::Rule, None) => {
            let patterns = one.asked.paths.iter().filter(|pattern| !pattern.starts_with('!'));
            let patterns: Vec<_> = patterns.map(|it| format!("`{}`", it.trim_start_matches('/'))).collect();
            format!("For {}, read {link}.", patterns.join(", "))
        }
        (Destination::Package, None) => format!("For `{}/`, read {link}.", parent(&one.target)),
        (_, None) if one.heading.is_some() => format!("See {link}."),
        (_, None) => format!("{}: see {link}.", one.title),
    }
}
