//! Puts a document's claims together from those of its parts, which can be kept from one version to the next.

use super::reconcile;
use crate::claim::{Claim, Exception};
use crate::grammar::{Departure, Summary, Surroundings};

/// The claims of one part, before they are held against the rest of its document.
#[derive(Default)]
pub struct Reading {
    pub(super) claims: Vec<Claim>,
    pub(super) summary: Summary,
    /// Where the claims of its last block start, if it has a statement.
    pub(super) last_block_start: Option<usize>,
    /// What its first block says about the last block of the part before.
    pub(super) opening: Option<Afterthought>,
    /// For the next part.
    pub after: Surroundings,
}

/// What a block says about the one before it.
#[derive(Clone, Copy)]
pub(super) enum Afterthought {
    Exception { excepts_path: bool },
    Departure(Departure),
}

impl Afterthought {
    pub fn apply(self, block: &mut [Claim]) {
        for Claim { terms, .. } in block {
            match self {
                Self::Exception { excepts_path } => {
                    terms.exception = Exception::Stated;
                    terms.lets_nested_differ |= excepts_path;
                }
                Self::Departure(departure) => terms.departure = terms.departure.max(departure),
            }
        }
    }
}

impl Reading {
    /// Adds the next part, which starts at `offset`. `None` if this one has left a code block open for it.
    pub fn followed_by(mut self, part: &Self, offset: usize) -> Option<Self> {
        if self.summary.ends_in_code {
            return None;
        }
        if let Some((afterthought, start)) = part.opening.zip(self.last_block_start) {
            afterthought.apply(&mut self.claims[start..]);
        }
        self.last_block_start =
            part.last_block_start.map(|start| self.claims.len() + start).or(self.last_block_start);
        let shifted = |claim: &Claim| Claim {
            span: claim.span.start + offset..claim.span.end + offset,
            ..claim.clone()
        };
        self.claims.extend(part.claims.iter().map(shifted));
        self.summary.defers_to_inner |= part.summary.defers_to_inner;
        self.summary.overrides_outer |= part.summary.overrides_outer;
        self.summary.ends_in_code = part.summary.ends_in_code;
        self.after.clone_from(&part.after);
        Some(self)
    }

    /// The claims in order, each with what only the whole document shows.
    pub fn finish(mut self) -> Vec<Claim> {
        reconcile::document(&mut self.claims);
        for claim in &mut self.claims {
            claim.terms.lets_nested_differ |= self.summary.defers_to_inner;
            claim.terms.overrides_outer = self.summary.overrides_outer;
            claim.seal();
        }
        self.claims
    }
}
