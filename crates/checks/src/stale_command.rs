use ctxgate_context::{home, snapshot::Kind};

use crate::prelude::*;
use crate::text::{
    commands::{self, Command, Runner},
    mentions,
};

declare! {
    /// A package script, or a make or just target, that no manifest in reach defines.
    ///
    /// Claude runs the commands that instructions give it. When one has been renamed, each session finds
    /// that out anew.
    ///
    /// In reach are the `package.json`, `Makefile` and `justfile` files above and below the instruction
    /// file, those of examples and templates, and all of them for a command that changes directory or
    /// workspace. It is silent where there is no such manifest, or where one is a link, includes other files,
/// or has pattern rules or a default.
    StaleCommand = "stale-command", Warning
}

const MANIFESTS: [(&str, Runner); 5] = [
    ("package.json", Runner::Package),
    ("makefile", Runner::Make),
    ("gnumakefile", Runner::Make),
    ("justfile", Runner::Just),
    (".justfile", Runner::Just),
];

fn runner_of(name: &str) -> Option<Runner> {
    MANIFESTS.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, runner)| *runner)
}

/// Whether the file at `path` defines commands that instructions can name.
pub fn names_commands(path: &str) -> bool {
    runner_of(file_name(path)).is_some()
}

fn is_directory_file(side: &Side, id: FileId) -> bool {
    claude::is_directory_file(side.real(id).name())
}

/// Whether the command's line says where to run it, as in "run `bun run build` in `docs/`".
fn names_a_directory(side: &Side, id: FileId, command: &Command) -> bool {
    let source = &side.world.document(id).source;
    let (start, end) = (
        source.floor_char_boundary(command.span.start.saturating_sub(100)),
        source.ceil_char_boundary(command.span.end + 100),
    );
    let around =
        [source[start..command.span.start].rsplit('\n').next(), source[command.span.end..end].lines().next()];
    around.into_iter().flatten().any(|text| text.contains("/`"))
}

/// The commands that a manifest defines. `None` for one that may define any.
type Names = Option<BTreeSet<String>>;

/// The manifests of one side that have been read.
struct Manifests<'s, 'a> {
    side: &'s Side<'a>,
    read: FxHashMap<String, Arc<Names>>,
}

impl Manifests<'_, '_> {
    fn names(&mut self, path: &str) -> Option<&BTreeSet<String>> {
        let read = || {
            let (runner, world) = (runner_of(file_name(path))?, self.side.world);
            world.snapshot().node(path).filter(|node| node.kind() == Kind::File)?;
            let manifest =
                Some(world.read(&self.side.absolute(path))).filter(|manifest| !manifest.too_large)?;
            Some(manifest.derived_as(runner as usize, |manifest| match runner {
                Runner::Package => scripts(&manifest.source),
                runner => targets(&manifest.source, runner),
            }))
        };
        Option::as_ref(self.read.entry(path.into()).or_insert_with(|| read().unwrap_or_default()))
    }

    fn defines(&mut self, path: &str, command: &Command) -> bool {
        runner_of(file_name(path)) == Some(command.runner)
            && self.names(path).is_none_or(|names| names.contains(&command.name))
    }
}

fn scripts(package: &str) -> Names {
    let json: serde_json::Value = serde_json::from_str(package).ok()?;
    Some(json["scripts"].as_object().into_iter().flat_map(|scripts| scripts.keys().cloned()).collect())
}

fn targets(text: &str, runner: Runner) -> Names {
    let (mut names, text) = (BTreeSet::new(), text.replace("\\\r\n", " ").replace("\\\n", " "));
    for line in text.lines().filter(|line| !line.starts_with(['\t', '#'])) {
        let first = line.split_whitespace().next().unwrap_or_default();
        if matches!(first, "include" | "-include" | "sinclude" | "import" | "import?" | "mod" | "mod?")
            || line.contains("$(eval")
            || line.split(':').next().is_some_and(|head| head.trim() == ".DEFAULT")
            || line.starts_with("set fallback")
        {
            return None;
        }
        let Some((head, rest)) =
            line.split_once(':').filter(|_| runner == Runner::Make || !line.starts_with(' '))
        else {
            continue;
        };
        let is_pattern = |name: &str| name.contains(['%', '$']) && !name.contains(['.', '/']);
        if runner == Runner::Just {
            let recipe = head.trim_start_matches("alias ").split_whitespace().next();
            names.extend(recipe.map(|name| name.trim_start_matches('@').into()));
        } else if !rest.starts_with('=') && !head.contains('=') {
            if head.split_whitespace().any(is_pattern) {
                return None;
            }
            names.extend(head.trim_end_matches('&').split_whitespace().map(|name| name.replace('\\', "")));
        }
    }
    Some(names)
}

impl StateCheck for StaleCommand {
    fn affected(&self, change: &Change) -> Focus {
        if change.delta.touches_name(|name| runner_of(name).is_some()) {
            Focus::Everything
        } else {
            change.edited_files()
        }
    }

    fn inspect(&self, side: &Side, focus: &Focus) -> Vec<Finding> {
        self.find(side, focus, &BTreeSet::new())
    }

    fn compare_one(&self, change: &Change) -> Difference {
        // A name that a changed manifest defined is a script's, even if it could be a program's.
        let mut older = Manifests { side: &change.older, read: FxHashMap::default() };
        let changed = change
            .delta
            .iter()
            .filter(|changed| runner_of(file_name(&changed.path)) == Some(Runner::Package));
        let scripts =
            changed.flat_map(|changed| older.names(&changed.path).cloned().unwrap_or_default()).collect();
        let focus = focus(self, change);
        change
            .difference(self.find(&change.older, &focus, &scripts), self.find(change.newer, &focus, &scripts))
    }
}

impl StaleCommand {
    /// `scripts` are names that are known to be those of scripts.
    fn find(&self, side: &Side, focus: &Focus, scripts: &BTreeSet<String>) -> Vec<Finding> {
        let (snapshot, files) = (side.world.snapshot(), side.files(focus));
        let all = Document::derive_all(&side.prose_of(&files), 0, mentions::find);
        let mut manifests = Manifests { side, read: FxHashMap::default() };
        let mut open: Vec<(FileId, &Command, &str)> = Vec::new();
        for (&id, mentions) in files.iter().zip(&all).filter(|(_, mentions)| !mentions.commands.is_empty()) {
            let is_memory = side.world.layout().file(id).scope == Scope::Memory;
            let Some(dir) = side.inside(side.real(id)).map(home).or(is_memory.then_some("")) else {
                continue;
            };
            let mut above = Vec::new();
            for dir in upwards(dir).filter_map(|dir| snapshot.dir(dir)) {
                let names = snapshot.list(dir).files().filter(|name| runner_of(name).is_some());
                above.extend(names.filter_map(|name| join(&dir.path, name)));
            }
            // Rules are often shared between projects, and then name what projects commonly have.
            let is_sure = |command: &Command| {
                command.is_script && (!command.is_customary || is_directory_file(side, id))
            };
            for command in
                mentions.commands.iter().filter(|command| is_sure(command) || scripts.contains(&command.name))
            {
                if !above.iter().any(|path| manifests.defines(path, command)) {
                    open.push((id, command, dir));
                }
            }
        }
        open.retain(|(id, command, _)| !commands::is_hedged(&side.world.document(*id).source, &command.span));
        let is_open = |runner| open.iter().any(|(_, command, _)| command.runner == runner);
        let wanted = MANIFESTS.into_iter().filter(|&(_, runner)| is_open(runner));
        let namesakes = search::by_name(snapshot, wanted.clone().map(|(name, _)| name));
        let is_file = |path: &&String| snapshot.node(path).is_some_and(|node| node.as_dir().is_none());
        let mut everywhere: FxHashMap<Runner, Vec<&String>> = FxHashMap::default();
        for (name, runner) in wanted {
            everywhere.entry(runner).or_default().extend(namesakes.get(name).iter().filter(is_file));
        }
        let findings = open.iter().filter_map(|&(id, command, dir)| {
            // A rule or an imported page can be about any package.
            let is_anywhere =
                command.is_elsewhere || !is_directory_file(side, id) || names_a_directory(side, id, command);
            let is_related = |path: &str| {
                is_anywhere
                    || ancestors(path).any(|above| above == dir)
                    || ancestors(dir).any(|above| above == parent(path))
            };
            let own_kind = everywhere[&command.runner].iter().copied();
            let in_reach: Vec<&String> = own_kind.clone().filter(|path| is_related(path)).collect();
            // A library's instructions also name the commands of the projects that use it.
            let samples = own_kind.filter(|path| path.contains("template") || path.contains("example"));
            let mut all = in_reach.iter().copied().chain(samples);
            if in_reach.is_empty() || all.any(|path| manifests.defines(path, command)) || !side.is_live(id) {
                return None;
            }
            let known: BTreeSet<String> =
                in_reach.iter().flat_map(|path| manifests.names(path).cloned().unwrap_or_default()).collect();
            let (kind, manifest) = match command.runner {
                Runner::Package => ("script", "package.json"),
                Runner::Make => ("make target", "Makefile"),
                Runner::Just => ("just recipe", "justfile"),
            };
            let near = ctxgate_policy::nearest(&command.name, known.iter().map(String::as_str));
            let help = near.map_or("name the command that took its place, or remove it".into(), |near| {
                format!("the nearest one is `{near}`")
            });
            let fault = format!("runs the {kind} `{}`, which no {manifest} in reach defines", command.name);
            let finding = Finding::about(self, side.spot_at(id, command.span.clone()), fault);
            Some(finding.subject(format!("{kind} {}", command.name)).help(help).reach_of(id))
        });
        findings.collect()
    }
}
