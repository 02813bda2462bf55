use ctxgate_context::{
    pattern::Exclude,
    settings::{Layer, SettingsFile},
};

use crate::prelude::*;

declare! {
    /// An exclude that matches no instruction file, or only on one machine. An error if it never can, or is negated.
    ///
    /// The client matches `claudeMdExcludes` against absolute paths. So `legacy/CLAUDE.md` matches nothing,
    /// and `/Users/kim/repo/legacy/CLAUDE.md` works for one person. Any one match excludes a file, so
    /// `!**/keep/**` is no exception: it excludes everything else.
    ///
    /// Start patterns with `**/`. `ctxgate fix` adds that where it then matches only the files that were
    /// meant. A pattern that names the checkout's own folder needs `name` in `ctxgate.toml`.
    DeadExclude = "dead-exclude", Warning, has_errors_too, is_about_layout
}

impl StateCheck for DeadExclude {
    fn inspect(&self, side: &Side, _: &Focus) -> Vec<Finding> {
        let layout = side.world.layout();
        let mut files = layout.settings_files();
        files.retain(|file| !file.is_dropped() && !file.excludes.is_empty());
        if files.is_empty() {
            return Vec::new();
        }
        let existing = layout.references().filter(|file| file.file().is_some()).map(|file| &file.path);
        let paths: Vec<&AbsPath> = existing.chain(side.rules().map(|rule| &rule.entry)).collect();
        let excludes = files.iter().flat_map(|file| file.excludes.iter().map(move |exclude| (file, exclude)));
        excludes.filter_map(|(file, exclude)| self.fault(side, file, exclude, &paths)).collect()
    }
}

impl DeadExclude {
    fn fault(
        &self,
        side: &Side,
        file: &SettingsFile,
        exclude: &Exclude,
        paths: &[&AbsPath],
    ) -> Option<Finding> {
        let (written, pattern) = (&exclude.written, exclude.pattern());
        let keys = ["claudeMdExcludes", written];
        let finding = |fault: &str| {
            let message = format!("the exclude `{written}` in {} {fault}", side.show(&file.path));
            Finding::new(self, side.settings_spot(file, &keys), message).subject(written)
        };

        let is_absolute = pattern.starts_with('/') || pattern.get(1..3) == Some(":/");
        if exclude.is_negated() {
            let files = count(matched(exclude, paths).len(), "file");
            let fault = format!("is negated, so it excludes every file but those it names: {files} here");
            let help = "remove it: excludes have no exceptions, so narrow the other patterns instead";
            return Some(finding(&fault).level(Level::Error).help(help));
        }
        if is_absolute && file.layer == Layer::Project && !pattern.starts_with("/**") {
            let help = "start it with `**/`, followed by the path inside the repository";
            return Some(finding("works only where the repository is at that very path").help(help));
        }
        if paths.iter().any(|path| exclude.matches(path)) {
            return None;
        }
        let may_start_anywhere = pattern.starts_with(['(', '@', '!', '?', '+'])
            || pattern.strip_prefix('{').is_some_and(|rest| {
                let mut choices = rest.split('}').next().unwrap_or(rest).split(',');
                choices.any(|choice| !choice.starts_with(|c: char| c.is_alphanumeric() || c == '.'))
            })
            || pattern.starts_with("**")
            || pattern.starts_with("*/") && pattern.contains("**");
        if !is_absolute && !may_start_anywhere {
            let (help, mended) = advice_for_relative(side, file, pattern, paths);
            let fix = side.inside(&file.path).zip(mended).map(|(path, mended)| {
                Fix::replace(path, file.span(&keys), serde_json::Value::from(mended).to_string())
            });
            let finding = finding("can never match: excludes are matched against absolute paths");
            return Some(finding.level(Level::Error).help(help).fix(fix));
        }
        // The user's and managed patterns serve other repositories too.
        let is_own = matches!(file.layer, Layer::Project | Layer::Local) && side.inside(&file.path).is_some();
        let as_directory = Exclude::new(&format!("{}/**", pattern.trim_end_matches('/')));
        let help = if matched(&as_directory, paths).is_empty() {
            "correct it or remove it. If it names the checkout's own folder, set `name` in ctxgate.toml"
        } else {
            "end it with `/**`: a directory does not take the files in it"
        };
        (is_own && !is_about_unseen_files(side, pattern))
            .then(|| finding("matches no instruction file").help(help))
    }
}

fn matched<'p>(exclude: &Exclude, paths: &[&'p AbsPath]) -> Vec<&'p AbsPath> {
    paths.iter().copied().filter(|path| exclude.matches(path)).collect()
}

/// The help for a relative pattern, and the pattern to put in its place if that is certain.
fn advice_for_relative(
    side: &Side,
    file: &SettingsFile,
    pattern: &str,
    paths: &[&AbsPath],
) -> (String, Option<String>) {
    let mended = format!("**/{}", pattern.trim().trim_start_matches("~/"));
    let whole = file.path.parent().parent().join(pattern.trim());
    let meant = matched(&Exclude::new(&whole), paths);
    let users = [claude::INSTRUCTIONS, "rules/any.md"]
        .map(|name| AbsPath::new("/home/someone").join(claude::DIR).join(name));
    let is_exact = |written: &String| {
        let wide = Exclude::new(written);
        !users.iter().any(|path| wide.matches(path)) && matched(&wide, paths) == meant
    };
    if !meant.is_empty() && is_exact(&mended) {
        return (format!("write `{mended}`"), Some(mended));
    }
    // Each of these names one more of the directories above.
    let longer = whole.rmatch_indices('/').map(|(at, _)| format!("**{}", &whole[at..]));
    let mut longer =
        longer.filter(|longer| !meant.is_empty() && longer.len() > mended.replace("../", "").len());
    let name = &side.policy.name;
    let help = match longer.find(is_exact) {
        Some(longer) if longer[2..] == *whole && *name == Policy::default().name => format!(
            "write `{longer}`, with the checkout's own folder name for `{name}`, and set that as `name` in ctxgate.toml"
        ),
        Some(longer) => format!("write `{longer}`: a shorter one would match other files too"),
        None if !matched(&Exclude::new(&mended), paths).is_empty()
            || is_about_unseen_files(side, pattern) && !pattern.contains("..") =>
        {
            format!("write `{mended}`")
        }
        None => {
            "remove it, since it names no instruction file here. An exclude has to start with `**/`".into()
        }
    };
    (help, None)
}

/// Whether a pattern is about files that a snapshot does not hold: ignored or personal ones, or a submodule's.
fn is_about_unseen_files(side: &Side, pattern: &str) -> bool {
    let names: Vec<&str> = pattern
        .split(['/', '{', '}', ','])
        .filter(|name| !name.is_empty() && !name.contains(['*', '?', '[']))
        .take(16)
        .collect();
    let modules = side.world.snapshot().text(".gitmodules").unwrap_or_default();
    let module_paths = modules.lines().filter(|line| line.trim().starts_with("path"));
    let module_names: Vec<&str> = module_paths.flat_map(|line| line.split(['/', ' '])).collect();
    let is_foreign = |name: &&str| {
        ["node_modules", ".venv", "site-packages", claude::LOCAL_INSTRUCTIONS].contains(name)
            || name.contains("worktree")
            || module_names.contains(name)
    };
    names.iter().any(is_foreign)
        || (0..names.len()).any(|from| side.ignored.contains(&names[from..].join("/")))
}
