//! Where a mentioned path would be, and whether it was meant to exist.

use std::sync::Arc;

use ctxgate_context::{AbsPath, Document, FileId, Resolved, Scope, ancestors, file_name, home, join, parent};

use crate::{
    prelude::*,
    text::mentions::{self, PathMention},
};

/// An instruction file, or a topic file of memory.
#[derive(Clone, Copy)]
pub(super) struct Text<'a> {
    /// A topic file has none, since it is in no context.
    pub id: Option<FileId>,
    pub real: &'a AbsPath,
    pub document: &'a Arc<Document>,
    pub scope: Scope,
}

impl<'a> Text<'a> {
    pub fn of(side: &Side<'a>, id: FileId) -> Self {
        let file = side.world.layout().file(id);
        Self { id: Some(id), real: &file.real, document: side.world.document(id), scope: file.scope }
    }
}

/// The directories that a mention may be relative to, likeliest first.
pub(super) fn bases<'a>(side: &Side, text: &Text<'a>, mention: &PathMention) -> Vec<&'a str> {
    match (side.inside(text.real), text.scope) {
        // The links of memory lead to its topic files, and the rest of it is about this repository.
        (_, Scope::Memory) if mention.is_link => Vec::new(),
        (_, Scope::Memory) => vec![""],
        // The user's files serve every repository, so a path in them says nothing about this one. A link
        // is to a file beside them.
        (None, Scope::User) if mention.is_link && is_missing_beside(side, text, mention) => vec![""],
        (None, _) => Vec::new(),
        (Some(path), _) if mention.is_link => vec![parent(path), home(path), ""],
        (Some(path), _) => std::iter::once(home(path)).chain(ancestors(path)).collect(),
    }
}

fn is_missing_beside(side: &Side, text: &Text, mention: &PathMention) -> bool {
    side.world.resolve(&text.real.parent().join(&mention.path)) == Resolved::Missing
}

/// Where a mention leads, if anywhere. A path that leaves the repository is taken to exist.
pub(super) fn locate(side: &Side, text: &Text, mention: &PathMention) -> Option<String> {
    let (root, bases) = (&side.world.view().root, bases(side, text, mention));
    if bases.first().is_some_and(|base| join(base, &mention.path).is_none()) {
        return Some(mention.path.clone());
    }
    let exists = |path: &String| {
        side.world.snapshot().node(path).is_some()
            || side.world.resolve(&root.join(path)) != Resolved::Missing
    };
    bases.iter().filter_map(|base| join(base, &mention.path)).find(exists)
}

/// The path that a mention would have, if there is good reason to think that it was meant to exist.
pub(super) fn evidence(side: &Side, text: &Text, mention: &PathMention) -> Option<String> {
    const STAND_INS: [&str; 12] =
        ["foo", "bar", "baz", "my", "your", "example", "xxx", "name", "path", "yyyy", "nnnn", "new"];
    let (name, snapshot) = (file_name(&mention.path), side.world.snapshot());
    let is_stand_in = |word: &str| {
        let is_prefixed = ["My", "Your", "Foo", "New", "Some"]
            .iter()
            .any(|prefix| word.strip_prefix(prefix).is_some_and(|rest| rest.starts_with(char::is_uppercase)));
        let is_stamp =
            word.starts_with("YYYY") || word.len() >= 8 && word.bytes().all(|byte| byte.is_ascii_digit());
        is_prefixed
            || is_stamp
            || STAND_INS.contains(&&*word.to_lowercase())
            || matches!(word, "X" | "XX" | "N" | "NN" | "NNN" | "x")
    };
    let is_personal = name.contains(".local") || name.starts_with(".env");
    if mention.is_doubtful || is_personal || mention.path.split(['/', '-', '_', '.']).any(is_stand_in) {
        return None;
    }
    let mut paths =
        bases(side, text, mention).into_iter().filter_map(|base| Some((base, join(base, &mention.path)?)));
    // No example happens to differ from a real file only in its case.
    let has_other_case = |path: &str| {
        snapshot
            .dir(parent(path))
            .is_some_and(|dir| snapshot.list(dir).files().any(|other| other.eq_ignore_ascii_case(name)))
    };
    if let Some((_, path)) =
        paths.clone().find(|(_, path)| mention.path.contains('/') && has_other_case(path))
    {
        return Some(path);
    }
    if mention.is_link {
        return paths.next().map(|(_, path)| path).filter(|_| !is_example(text, mention));
    }
    let has_extension = name.rsplit_once('.').is_some_and(|(stem, extension)| {
        !stem.is_empty() && extension.len() <= 6 && extension.starts_with(char::is_lowercase)
    });
    // With a leading `./` it is as likely an import in some source file.
    let is_relative = mention.path.starts_with("./") || mention.path.starts_with("../");
    // A short directory is often where files will go, and git keeps no empty one.
    let depth = mention.path.matches('/').count();
    let is_specific = if mention.is_dir { depth > 1 } else { depth > 0 && has_extension };
    // A package that names a dotted path means one in the projects that use it, not one at the root.
    let mut paths = paths.enumerate().filter(|(at, _)| *at == 0 || !mention.path.starts_with('.'));
    let path = paths.find(|(_, (_, path))| snapshot.dir(parent(path)).is_some()).map(|(_, (_, path))| path);
    // TypeScript's imports and builds name a source file by what it compiles to.
    let is_compiled = |path: &str| {
        path.strip_suffix(".js").is_some_and(|stem| {
            ["ts", "tsx"].iter().any(|own| snapshot.node(&format!("{stem}.{own}")).is_some())
        })
    };
    path.filter(|path| {
        !is_compiled(path)
            && is_specific
            && !is_relative
            && !mentions::is_hedged(&text.document.source, &mention.span)
    })
}

/// Whether a link shows how to write one.
fn is_example(text: &Text, mention: &PathMention) -> bool {
    let link = text.document.source[mention.span.clone()].to_lowercase();
    ["[text]", "[title]", "[link", "[alt", "[label]", "[description]"]
        .iter()
        .any(|label| link.trim_start_matches('!').starts_with(label))
}
