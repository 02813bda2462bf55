//! One skill, command or subagent, which is read when it is first asked for.

use super::{Header, Kind};
use crate::prelude::*;

/// A file that the client takes for a skill, a command or a subagent.
pub struct ListedFile {
    pub kind: Kind,
    pub scope: Scope,
    /// The path by which the client finds it, which may lead through links.
    pub path: AbsPath,
    pub real: AbsPath,
    /// A skill's or a command's name, which comes from its path. A subagent's is in its [`Header`].
    pub(super) path_name: String,
    pub(super) blob: Option<ObjectId>,
    pub(super) shelf: Arc<Shelf>,
    pub(super) content: OnceLock<(Arc<Document>, Header)>,
    /// The tokens of the entries made of it so far. Most launches make the same one.
    pub(super) counted: Mutex<Vec<(String, Tokens)>>,
}

/// Where the files of one [`super::Folders`] are read from.
pub(super) struct Shelf {
    pub snapshot: Snapshot,
    pub view: View,
    pub library: Arc<Library>,
    pub bytes: Tally,
}

impl ListedFile {
    pub(super) fn content(&self) -> &(Arc<Document>, Header) {
        self.content.get_or_init(|| {
            let Shelf { snapshot, view, library, bytes } = &*self.shelf;
            let of = "bytes of skills, commands and subagents";
            let document = if snapshot.faults().allows(bytes.total(), limits::INSTRUCTION_BYTES, of) {
                library.get(self.blob, || Mounted::new(snapshot, view).read(&self.real))
            } else {
                Arc::new(Document::plain("".into()))
            };
            bytes.add(document.source.len());
            let header = Header::new(self.kind, &document);
            (document, header)
        })
    }

    pub fn document(&self) -> &Arc<Document> {
        &self.content().0
    }

    pub fn header(&self) -> &Header {
        &self.content().1
    }

    /// The name under which it is listed, unless that clashes.
    pub fn name(&self) -> &str {
        match self.kind {
            Kind::Agent => self.header().name.as_deref().unwrap_or_default(),
            _ => &self.path_name,
        }
    }

    /// Whether every launch makes the same entry of both. They are read only if they may differ.
    pub(super) fn is_listed_like(&self, other: &Self) -> bool {
        let keys = |file: &'_ Self| {
            let (document, header) = file.content();
            let yaml = &document.source[document.frontmatter.as_ref()?.span.clone()];
            Some((yaml.to_owned(), header.description.clone(), header.refusal.clone()))
        };
        (&self.path, &self.real) == (&other.path, &other.real)
            && (self.blob.is_some() && self.blob == other.blob
                || self.document().source == other.document().source
                || keys(self).is_some_and(|own| Some(own) == keys(other)))
    }

    pub(super) fn count(&self, entry: &str) -> Tokens {
        let mut counted = lock(&self.counted);
        let known = counted.iter().find(|(text, _)| text == entry).map(|(_, tokens)| *tokens);
        known.unwrap_or_else(|| {
            let tokens = Tokens::count(entry);
            counted.truncate(3);
            counted.push((entry.into(), tokens));
            tokens
        })
    }
}
