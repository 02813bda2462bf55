//! Turns a file on disk into the blob that `git add` would make of it, without running any filter program.

use ctxgate_context::snapshot::Attributes;
use gix_attributes::State;
use gix_filter::{
    eol::{self, AttributesDigest as LineEnds},
    ident,
    worktree::{self, encode_to_git::RoundTripCheck},
};

/// The conversions that a file's attributes and git's settings ask for.
pub(crate) struct Conversion {
    /// A program makes the blob, so it cannot be known here.
    pub is_filtered: bool,
    encoding: State,
    line_ends: LineEnds,
    collapses_ident: bool,
}

/// `None` if the encoding is unknown, or the bytes are not in it.
pub(crate) fn to_utf8(bytes: &[u8], encoding: &[u8]) -> Option<Vec<u8>> {
    let (encoding, mut text) = (worktree::encoding::for_label(encoding).ok()?, Vec::new());
    worktree::encode_to_git(bytes, encoding, &mut text, RoundTripCheck::Skip).ok().map(|()| text)
}

impl Conversion {
    /// `read` gives the attribute file at a path, and `auto_crlf` is whether `core.autocrlf` is on.
    pub fn of(
        path: &str,
        attributes: &Attributes,
        read: impl Fn(&str) -> Option<Vec<u8>>,
        auto_crlf: bool,
    ) -> Self {
        let names = ["filter", "working-tree-encoding", "text", "crlf", "eol", "ident"];
        let [filter, encoding, text, crlf, eol, ident] = attributes.of(path, names, read);
        // `crlf` is the older name of `text`.
        let line_ends = match if text == State::Unspecified { crlf } else { text } {
            State::Unset => LineEnds::Binary,
            State::Value(value) if value.as_ref().as_bstr() == "auto" => LineEnds::TextAuto,
            State::Set | State::Value(_) => LineEnds::Text,
            State::Unspecified if matches!(eol, State::Value(_)) => LineEnds::Text,
            State::Unspecified if auto_crlf => LineEnds::TextAuto,
            State::Unspecified => LineEnds::Binary,
        };
        Self {
            is_filtered: matches!(filter, State::Value(_)),
            encoding,
            line_ends,
            collapses_ident: ident == State::Set,
        }
    }

    /// `staged` gives the file's blob in the index: git leaves CRLF alone in a file that it stored with them.
    pub fn apply(&self, mut bytes: Vec<u8>, staged: impl Fn() -> Option<Vec<u8>>) -> Vec<u8> {
        if let State::Value(encoding) = &self.encoding {
            // Git refuses to add a file that is not in its encoding. Left as it is, `garbled-file` names it.
            bytes = to_utf8(&bytes, encoding.as_ref().as_bstr()).unwrap_or(bytes);
        }
        let mut converted = Vec::new();
        let mut read_staged = |buffer: &mut Vec<u8>| Ok(staged().map(|blob| *buffer = blob));
        if eol::convert_to_git(&bytes, self.line_ends, &mut converted, &mut read_staged, Default::default())
            .unwrap_or(false)
        {
            bytes = std::mem::take(&mut converted);
        }
        let is_collapsed = self.collapses_ident && ident::undo(&bytes, &mut converted).unwrap_or(false);
        if is_collapsed { converted } else { bytes }
    }
}
