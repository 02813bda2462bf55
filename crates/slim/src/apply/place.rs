//! Finds the text that each move means and the file that it goes to, and refuses what cannot be done.

use ctxgate_context::{
    Resolved, Why, ancestors,
    snapshot::{Ignored, Kind},
    upwards,
};
use ctxgate_policy::Masked;
use unicode_normalization::UnicodeNormalization;

use crate::{
    generated,
    outline::{self, Part, slug},
    prelude::*,
    tree::document_at,
};

/// A move with its text and its target found.
pub(crate) struct Placed {
    pub asked: Move,
    /// The real file that has the text, from the root.
    pub source: String,
    /// The real file that gets it. It is the source where a whole file stays in its place.
    pub target: String,
    pub file: FileId,
    pub span: Range<usize>,
    /// The heading's own lines, unless the whole file moves.
    pub heading: Option<Range<usize>>,
    pub title: String,
    /// Whether the text stays in its document, which the rule at `target` then imports.
    pub is_wrapped: bool,
}

impl Placed {
    pub fn stays_put(&self) -> bool {
        self.source == self.target
    }

    /// The file that has the text afterwards.
    pub fn holder(&self) -> &str {
        if self.is_wrapped { &self.source } else { &self.target }
    }
}

pub(super) fn all(world: &World, moves: &[Move]) -> Result<Vec<Placed>, Refusal> {
    let (mut placed, ignored) = (Vec::<Placed>::new(), Ignored::new(world.snapshot()));
    for (index, asked) in moves.iter().enumerate() {
        let next = find_text(world, asked).and_then(|mut next| {
            next.target = find_target(world, &next, &placed, moves)?;
            if world.snapshot().node(&next.target).is_none() && ignored.contains(&next.target) {
                return Err(format!("git ignores {}, so the team would not get it", next.target));
            }
            placed.iter().find_map(|earlier| clash(earlier, &next)).map_or(Ok(next), Err)
        });
        placed.push(next.map_err(|why| Refusal { index, why })?);
    }
    Ok(placed)
}

fn find_text(world: &World, asked: &Move) -> Result<Placed, String> {
    let source = real_path(world, &asked.file)?;
    let file = world.file_at(&source).ok_or_else(|| match world.snapshot().node(&source) {
        Some(_) => "it is no instruction file",
        None => "the repository has no such file. The plan may be out of date",
    })?;
    let (document, parts) = (world.document(file), outline::parts(world.document(file)));
    let is_named = |part: &Part| {
        let Some(wanted) = &asked.heading else { return true };
        let bare = |heading: &str| {
            heading.lines().next().unwrap_or_default().trim_matches(['#', ' ']).nfc().collect::<String>()
        };
        let masked = || Masked::new(&[], document).part(part.heading.clone());
        bare(&document.source[part.heading.clone()]) == bare(wanted) || bare(&masked()) == bare(wanted)
    };
    let why_not_found = || match parts.iter().find(|part| is_named(part)) {
        _ if asked.heading.is_none() => "no section starts at that line. The plan may be out of date".into(),
        Some(part) => format!("the plan is out of date: that heading is now at line {}", part.line),
        None => "the plan is out of date: the file lacks that heading".into(),
    };
    let part = match asked.line {
        None if asked.heading.is_some() => return Err("a `heading` needs its `line`".into()),
        None => None,
        Some(line) => {
            Some(parts.iter().find(|part| part.line == line && is_named(part)).ok_or_else(why_not_found)?)
        }
    };
    if !is_prose(&source) && (part.is_some() || asked.to != Destination::Pointer) {
        return Err("it is not prose, so it can only stay where it is, whole, behind a pointer".into());
    }
    let name = file_name(&source).trim_end_matches(".md");
    let title = parts.first().filter(|first| first.depth == 1).map_or(name, |first| &first.title);
    // People read such a document where it is, and other texts tell them to update it there.
    let is_document = is_only_imported(world, file) && may_take_paths(world, file);
    Ok(Placed {
        is_wrapped: is_document && part.is_none() && asked.to == Destination::Rule && asked.target.is_none(),
        asked: asked.clone(),
        target: String::new(),
        file,
        span: part.map_or(document.body_start()..document.source.len(), |part| part.span.clone()),
        heading: part.map(|part| part.heading.clone()),
        title: part.map_or(title, |part| &part.title).into(),
        source,
    })
}

/// Where a path of a plan leads once links are followed, whether or not something is there.
fn real_path(world: &World, written: &str) -> Result<String, String> {
    let (root, outside) = (&world.view().root, || format!("{written} lies outside the repository"));
    let is_relative = !written.starts_with(['/', '~']) && !written.contains(['\\', ':']);
    let path = join("", written).filter(|_| is_relative).ok_or_else(outside)?;
    for known in upwards(&path) {
        let real = match world.resolve(&root.join(known)) {
            Resolved::Missing => continue,
            Resolved::File(..) if known != path => return Err(format!("{known} is not a directory")),
            Resolved::File(real, _) | Resolved::Dir(real) => {
                real.join(path[known.len()..].trim_start_matches('/'))
            }
            Resolved::BrokenLink => return Err(format!("{known} is a link that leads nowhere")),
            Resolved::Special | Resolved::Uncounted(_) => break,
        };
        return root.relative(&real).map(String::from).ok_or_else(outside);
    }
    Err(outside())
}

/// The path of the root's rule with this name.
pub(crate) fn rule_path(name: &str) -> String {
    format!("{}/{}/{name}.md", claude::DIR, claude::RULES)
}

/// The directory that the patterns of a rule at `path` start from.
pub(crate) fn base_of_rule(path: &str) -> Option<&str> {
    ancestors(path).find(|dir| claude::is_in_dir(dir, claude::RULES)).map(|dir| parent(parent(dir)))
}

/// Whether only imports lead to a file.
fn is_only_imported(world: &World, file: FileId) -> bool {
    let places = world.layout().places();
    !places.iter().flat_map(|(_, place)| place.references()).any(|own| own.file() == Some(file))
}

/// Whether an imported file is a plain document, in which frontmatter with `paths` would disturb nothing.
pub(super) fn may_take_paths(world: &World, file: FileId) -> bool {
    let (path, document) = (world.show(file), world.document(file));
    let is_well_known = claude::is_directory_file(file_name(&path)) || file_name(&path) == "README.md";
    let is_generated = generated::within(document, &(0..document.source.len())).is_some();
    path.ends_with(".md") && document.paths().is_empty() && !is_well_known && !is_generated
}

/// Whether other tools read the file as an `AGENTS.md`. They know nothing of rules and skills.
pub(crate) fn has_other_readers(world: &World, file: FileId) -> bool {
    world.layout().is_agents_file(file) || file_name(&world.layout().file(file).real) == claude::AGENTS
}

fn find_target(world: &World, next: &Placed, earlier: &[Placed], all: &[Move]) -> Result<String, String> {
    let (asked, is_whole) = (&next.asked, next.heading.is_none());
    let stem = file_name(&next.source).trim_end_matches(".md");
    // A name in capitals, such as FEATURE.md, is one that many directories use.
    let is_named = is_whole && stem.contains(char::is_lowercase);
    let name = slug(if is_named { stem } else { &next.title });
    let unused = |path_for: &dyn Fn(&str) -> String| {
        let is_taken = |path: &String| {
            let listing = world.snapshot().dir(parent(path)).map(|dir| world.snapshot().list(dir));
            listing.is_some_and(|it| it.iter().any(|(name, _)| name.eq_ignore_ascii_case(file_name(path))))
                || earlier.iter().any(|other| other.target == *path)
                || all.iter().any(|other| other.target.as_ref() == Some(path))
        };
        let names = std::iter::once(name.clone()).chain((2..).map(|number| format!("{name}-{number}")));
        // A skill would hide the command of its name.
        let is_command =
            |name: &String| world.snapshot().node(&format!("{}/commands/{name}.md", claude::DIR)).is_some();
        let names = names.filter(|name| asked.to != Destination::Skill || !is_command(name));
        let mut paths = names.map(|name| real_path(world, &path_for(&name)));
        paths.find(|path| !path.as_ref().is_ok_and(is_taken)).expect("the numbers never run out")
    };
    let may_stay_put = is_whole
        && match asked.to {
            Destination::Rule => world.is_rule(next.file),
            Destination::Pointer => is_only_imported(world, next.file),
            Destination::Package | Destination::Skill => false,
        };
    let target = match (asked.to, asked.target.as_deref()) {
        (_, None) if may_stay_put => next.source.clone(),
        (Destination::Rule, None) => unused(&rule_path)?,
        (Destination::Skill, None) => unused(&|name| format!("{}/skills/{name}/SKILL.md", claude::DIR))?,
        (Destination::Pointer, None) => unused(&|name| format!("docs/{name}.md"))?,
        (Destination::Package, dir) => package_file(world, next.file, dir.unwrap_or_default())?,
        (Destination::Skill, Some(dir)) if !dir.ends_with(".md") => {
            real_path(world, &format!("{dir}/SKILL.md"))?
        }
        (_, Some(path)) => real_path(world, path)?,
    };
    let is_put = target == next.source;

    if is_put && !may_stay_put {
        return Err("its target is the file that it is in".into());
    }
    let document = world.document(next.file);
    let is_edited = !is_put || asked.to == Destination::Rule;
    // Frontmatter can be added above a generated block, though not to a file that is all generated.
    let touched = if is_put { 0..1 } else { next.span.clone() };
    if let Some(range) = generated::within(document, &touched).filter(|_| is_edited) {
        let line = document.line_of(range.start);
        return Err(format!(
            "a program writes the text from line {line} on. Change what it is generated from"
        ));
    }
    if is_put { Ok(target) } else { check_target(world, asked, &target).map(|()| target) }
}

/// A new `CLAUDE.md` would hide every `AGENTS.md` from a launch beside it, so a team with only those gets another.
/// Text from an `AGENTS.md` also goes to the package's own, if that loads, so that other tools keep it.
fn package_file(world: &World, source: FileId, written: &str) -> Result<String, String> {
    let dir = written.trim_start_matches('/');
    let dir = if claude::is_directory_file(file_name(dir)) { parent(dir) } else { dir };
    let dir = real_path(world, dir)?;
    if dir.is_empty() || world.snapshot().dir(&dir).is_none() {
        return Err(format!("{written} is no directory below the repository's root"));
    }
    let [own, agents] = [claude::INSTRUCTIONS, claude::AGENTS].map(|name| format!("{dir}/{name}"));
    let (launch, has_own) = (world.launch_context(&dir), world.snapshot().node(&own).is_some());
    let uses_agents = !has_own && launch.loads().any(|load| load.why == Why::Agents);
    let is_shared = has_other_readers(world, source) && launch.files().any(|file| world.show(file) == agents);
    real_path(world, if uses_agents || is_shared { &agents } else { &own })
}

fn check_target(world: &World, asked: &Move, target: &str) -> Result<(), String> {
    let rules = world.resolve(&world.view().root.join(&format!("{}/{}", claude::DIR, claude::RULES)));
    let is_in_rules = base_of_rule(target).is_some()
        || matches!(rules, Resolved::Dir(real) if real.contains(&world.view().root.join(target)));
    let is_file = world.snapshot().node(target).map(|node| node.kind() == Kind::File);
    let existing = document_at(world, target).filter(|_| is_file == Some(true));
    let has_other_paths = |rule: &Document| !rule.paths().iter().map(|it| &it.written).eq(&asked.paths);
    let fault = match (asked.to, existing) {
        _ if is_file == Some(false) || !target.ends_with(".md") => "is not a Markdown file",
        (Destination::Rule, _) if !is_in_rules => "is not in a `.claude/rules` directory",
        (Destination::Skill, _) if file_name(target) != claude::SKILL => "is not a skill's SKILL.md",
        (Destination::Skill, Some(_)) => "already exists",
        (Destination::Rule, Some(rule)) if has_other_paths(&rule) => "already exists, with other `paths`",
        (_, Some(old)) if old.too_large => "is too large",
        (_, Some(old)) if generated::within(&old, &(0..1)) == Some(0..old.source.len()) => "is generated",
        _ => return Ok(()),
    };
    Err(format!("its target {target} {fault}"))
}

/// Why two moves cannot both be made.
fn clash(earlier: &Placed, next: &Placed) -> Option<String> {
    let other =
        earlier.asked.line.map_or(earlier.source.clone(), |line| format!("{}:{line}", earlier.source));
    let overlaps = earlier.span.start < next.span.end && next.span.start < earlier.span.end;
    let is_alike = (earlier.asked.to, &earlier.asked.paths) == (next.asked.to, &next.asked.paths);
    if earlier.file == next.file && (overlaps || earlier.span == next.span) {
        Some(format!("it overlaps the move of {other}"))
    } else if earlier.target == next.target && !is_alike {
        Some(format!("the move of {other} has the same target, with another `to` or other `paths`"))
    } else if earlier.target == next.source || earlier.source == next.target {
        // No order of writes could then keep all text on disk at every moment.
        Some(format!("with the move of {other}, one file would both gain and lose text. Use two plans"))
    } else {
        None
    }
}
