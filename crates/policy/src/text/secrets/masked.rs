//! A document as it may be shown.

use std::{ops::Range, sync::Arc};

use ctxgate_context::{
    Document,
    document::{Section, lines},
};

use super::{Secrets, is_credential_file};

/// Hands out the parts of one document without their credentials.
///
/// The credentials are found in the whole document first. A part on its own may lack what gives one away:
/// the start of a token, the name on the line above, or the name of the file. So take the part from here,
/// and only then cut, escape or format it.
pub struct Masked<'a> {
    document: &'a Document,
    /// The name that marks it as a file of credentials. Empty if it has none.
    path: &'a str,
    secrets: Arc<Secrets>,
}

impl<'a> Masked<'a> {
    /// `paths` are the names that the file goes by: its own, and those of links to it.
    pub fn new(paths: &[&'a str], document: &'a Document) -> Self {
        let path = paths.iter().copied().find(|path| is_credential_file(path)).unwrap_or_default();
        Self { document, path, secrets: Secrets::of(path, document) }
    }

    /// A range of the document's source, with as many lines as it has there.
    pub fn part(&self, span: Range<usize>) -> String {
        self.secrets.mask_part(&self.document.source, span)
    }

    /// Text that was taken from the document and has no range in it, such as a rule's pattern.
    pub fn quotation(&self, text: &str) -> String {
        Secrets::mask(&self.secrets.scrub(&self.document.source, text.to_owned()))
    }

    /// The text that loads.
    pub fn text(&self) -> String {
        let text = self.document.text();
        let masked = Secrets::in_file(self.path, text).mask_part(text, 0..text.len());
        self.secrets.scrub(&self.document.source, masked)
    }

    /// The document's sections, in the order of [`Document::sections`].
    pub fn sections(&self) -> Vec<Section> {
        let source = &self.document.source;
        let mut sections = self.document.derived(Document::sections).to_vec();
        for section in &mut sections {
            let start = source[..section.span.start].rfind('\n').map_or(0, |at| at + 1);
            let line = self.part(start..start + lines(&source[start..]).next().map_or(0, str::len));
            if !line.contains(&section.heading) {
                section.heading = line.trim_start_matches('\u{feff}').trim().to_owned();
            }
        }
        sections
    }
}
