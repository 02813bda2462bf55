//! The reports of `explain` and `scan` for Codex. They have the shape of those for Claude Code.

use std::collections::BTreeMap;

use ctxgate_context::{
    Document, View,
    codex::{Codex, Launch, Load},
    upwards,
};
use ctxgate_engine::{explain::Inquiry, scan::Survey};

use super::{
    explain::{Bytes, Detail, Entry, Explanation, Read},
    not_loaded::NotLoaded,
    scan::FileUse,
};
use crate::prelude::*;

#[derive(Default, Serialize)]
pub struct CodexScan {
    pub root: String,
    pub contexts: Vec<CodexContext>,
    pub directories: Vec<CodexDirectory>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub files: Option<Vec<FileUse>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    #[serde(skip)]
    pub all: bool,
}

#[derive(Serialize)]
pub struct CodexContext {
    pub tokens: Tokens,
    pub files: Vec<String>,
    #[serde(flatten)]
    pub size: Bytes,
    /// The files that Codex cuts or drops.
    pub lost: Vec<String>,
}

#[derive(Serialize)]
pub struct CodexDirectory {
    pub path: String,
    /// The same index into the contexts, since a read adds nothing.
    pub launch: usize,
    pub read: usize,
    pub listing_tokens: Tokens,
}

/// What a reader has to know to trust the figures of a launch.
fn notes(view: &View, launch: &Launch) -> Vec<String> {
    let trusted = launch.trusted.iter().filter(|_| view.person.is_none()).map(|config| {
        format!(
            "{} is taken as trusted. Codex ignores it for anyone who has not trusted the project, as in a fresh clone",
            view.show(&config.path)
        )
    });
    launch.stop.iter().map(|stop| Secrets::mask(&stop.describe(view))).chain(trusted).collect()
}

impl Explanation {
    pub fn of_codex(inquiry: &Inquiry, detail: Detail) -> Self {
        let (view, request) = (inquiry.workspace.codex_view(inquiry.world), &inquiry.request);
        let launch = Codex::new(inquiry.world.snapshot(), &view).launch(&request.launch);
        let not_loaded = |path, reason| NotLoaded { path: view.show(path), reason, is_waiting: false };
        let used_up = format!("dropped: the limit of {} is used up", count(launch.limit, "byte"));
        let dropped = launch.chain.iter().filter(|load| load.kept == 0);
        let dropped = dropped.map(|load| not_loaded(&load.path, used_up.clone()));
        let skipped = launch.skips.iter().map(|(path, skip)| not_loaded(path, skip.describe(&view)));
        let read = |file| Read {
            file: view.show(file),
            loads: Vec::new(),
            skills: Vec::new(),
            refused: Some("Codex loads instructions only at launch".into()),
        };
        Self {
            root: inquiry.workspace.root(),
            launch: view.show(&request.launch),
            tokens: launch.tokens(),
            at_launch: launch.loads().map(|load| entry(&view, load, detail)).collect(),
            on_read: request.reads.iter().map(read).collect(),
            not_loaded: dropped.chain(skipped).collect(),
            notes: notes(&view, &launch),
            size: Some(Bytes::of(&launch)),
            detail,
            ..Self::default()
        }
    }
}

fn entry(view: &View, load: &Load, detail: Detail) -> Entry {
    let (path, size) = (view.show(&load.file.real), count(load.file.bytes.len(), "byte"));
    // A cut can fall inside a credential, so the whole file has to tell what is one.
    let whole = String::from_utf8_lossy(&load.file.bytes);
    let secrets = Secrets::find(&whole);
    let text = || match secrets.0.is_empty() {
        true => load.text(),
        false => secrets.mask_part(&whole, 0..whole.floor_char_boundary(load.kept)).trim().into(),
    };
    Entry {
        via: Some(view.show(&load.path)).filter(|via| *via != path),
        scope: load.scope,
        reason: if load.is_whole() { size } else { format!("cut after {} of {size}", number(load.kept)) },
        imported_by: None,
        tokens: load.tokens(),
        kept: (!load.is_whole()).then_some(load.kept),
        text: detail.text.then(text),
        sections: detail.sections.then(|| Document::plain(text().into()).sections()),
        depth: 0,
        path,
    }
}

impl CodexScan {
    pub fn new(survey: &Survey, by_file: bool, all: bool) -> Self {
        let (snapshot, view) = (survey.world.snapshot(), survey.workspace.codex_view(survey.world));
        let codex = Codex::new(snapshot, &view);
        let distinct = codex.launch_dirs(survey.world);
        let mut scan = Self { root: survey.workspace.root(), all, ..Self::default() };
        let (mut by_dir, mut tokens) = (BTreeMap::<&str, usize>::new(), BTreeMap::<String, Tokens>::new());
        let top = snapshot.dir(&survey.dir).unwrap_or(snapshot.root());
        for dir in snapshot.collect(top, &|dir, _| vec![dir.path.clone()]) {
            let mut above = upwards(&dir);
            let nearest = above.find_map(|dir| distinct.binary_search_by(|own| own.as_str().cmp(dir)).ok());
            let nearest = nearest.map_or("", |at| &distinct[at]);
            let index = *by_dir.entry(nearest).or_insert_with(|| {
                let launch = codex.launch(&view.root.join(nearest));
                tokens.extend(launch.loads().map(|load| (view.show(&load.file.real), load.tokens())));
                scan.add(&view, &launch)
            });
            let path = if dir.is_empty() { "." } else { &dir }.into();
            scan.directories.push(CodexDirectory {
                path,
                launch: index,
                read: index,
                listing_tokens: Tokens(0),
            });
        }
        scan.notes.sort();
        scan.notes.dedup();
        scan.files = by_file.then(|| scan.rank_files(&tokens));
        scan
    }

    fn add(&mut self, view: &View, launch: &Launch) -> usize {
        self.notes.extend(notes(view, launch));
        let lost = launch.chain.iter().filter(|load| !load.is_whole());
        self.contexts.push(CodexContext {
            tokens: launch.tokens(),
            files: launch.loads().map(|load| view.show(&load.file.real)).collect(),
            size: Bytes::of(launch),
            lost: lost.map(|load| view.show(&load.path)).collect(),
        });
        self.contexts.len() - 1
    }

    /// Each context with its first directory and how many have it, largest first.
    pub fn rows(&self) -> Vec<(&str, usize, &CodexContext)> {
        let mut rows: Vec<_> = self.contexts.iter().map(|context| ("", 0, context)).collect();
        for directory in self.directories.iter().rev() {
            let row = &mut rows[directory.launch];
            (row.0, row.1) = (&directory.path, row.1 + 1);
        }
        rows.sort_by_key(|(path, _, context)| (Reverse(context.size.bytes), *path));
        rows
    }

    fn rank_files(&self, tokens: &BTreeMap<String, Tokens>) -> Vec<FileUse> {
        let mut reach = BTreeMap::<&String, usize>::new();
        for (_, directories, context) in self.rows() {
            context.files.iter().for_each(|file| *reach.entry(file).or_default() += directories);
        }
        let used = |(path, reach): (&String, usize)| FileUse::new(path.clone(), tokens[path], reach, reach);
        let mut files: Vec<_> = reach.into_iter().map(used).collect();
        files.sort_by_key(|file| Reverse(file.weight));
        files
    }
}
