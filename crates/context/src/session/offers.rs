//! What a place offers under one launch's settings, whichever file is read there.

use super::{Session, Skip, Walk, Why};
use crate::{FileId, Place, Reference, prelude::*};

/// The result of following a place's files and their imports.
pub struct Offer {
    /// The files that the client opens. A blank one is among them, though nothing loads from it.
    pub files: Vec<FileId>,
    /// Empty unless the session explains itself.
    pub skips: Vec<Skip>,
}

impl Session<'_> {
    /// Follows `files`, and the rules of `place` as if all their `paths` matched.
    pub fn offer<'r>(
        &self,
        scope: Scope,
        files: impl IntoIterator<Item = &'r Reference>,
        place: &Place,
    ) -> Offer {
        let (mut walk, origin) = (Walk::new(self), super::Origin { scope, external: super::External::Loads });
        walk.files(files, origin, Why::Named);
        walk.unscoped_rules(place, origin);
        walk.scoped_rules(place, origin, |_| true);
        Offer { files: walk.visited.into_iter().collect(), skips: walk.step.skips }
    }
}
