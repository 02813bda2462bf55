//! Asks the loader whether a plan's new texts do what the plan says. It trusts nothing that `apply` did.

use ctxgate_context::{Explain, History, Load, Session, Why, home, listing::Listing, pattern::rule_patterns};

use crate::{
    apply::{Applied, Placed, base_of_rule},
    paragraphs::line_key,
    prelude::*,
    tree::{find_file, find_match},
};

/// What a launch in a directory loads.
pub fn launch_cost(world: &World, dir: &str) -> Tokens {
    world.tokens(&world.launch_context(dir))
}

/// `after` is `before` with the edits of `applied`.
pub fn prove(before: &World, after: &World, applied: &Applied) -> Result<(), Refusal> {
    no_line_is_lost(before, applied)?;
    let session = after.explain(after.view().root.clone(), Explain::Nothing);
    for (index, one) in applied.placed.iter().enumerate() {
        let arrives = match one.asked.to {
            Destination::Rule | Destination::Package => loads_for_its_files(after, &session, one),
            Destination::Skill => is_listed(after, one),
            Destination::Pointer => Ok(()),
        };
        arrives.and_then(|()| leaves_the_launch(before, after, one)).map_err(|why| Refusal { index, why })?;
    }
    the_rest_still_loads(before, after, applied)?;
    the_launch_falls(before, after, applied)
}

fn no_line_is_lost(before: &World, applied: &Applied) -> Result<(), Refusal> {
    let mut lines = FxHashMap::<String, usize>::default();
    for line in applied.texts.iter().flat_map(|(_, text)| text.iter().flat_map(|text| text.lines())) {
        *lines.entry(line_key(line)).or_default() += 1;
    }
    for (path, _) in &applied.texts {
        let Some(text) = before.snapshot().text(path) else { continue };
        let old = Document::parse(text.into());
        // A rule that is scoped anew loses its former `paths`.
        let skipped = old.line_of(old.body_start()) - 1;
        for (at, key) in old.source.lines().map(line_key).enumerate().skip(skipped) {
            match lines.get_mut(&key) {
                _ if key.is_empty() => {}
                Some(left) if *left > 0 => *left -= 1,
                _ => return Err(applied.refusal(path, format!("line {} of {path} would be lost", at + 1))),
            }
        }
    }
    Ok(())
}

fn loads_for_its_files(after: &World, session: &Session, one: &Placed) -> Result<(), String> {
    let (snapshot, target) = (after.snapshot(), &one.target);
    let read = |path: &str| session.read(&after.view().root.join(path), &mut History::default());
    let is_readable = |path: &str| path != target && path != one.holder() && read(path).refusal.is_none();
    let mut samples = Vec::new();
    if one.asked.to == Destination::Rule {
        let patterns = rule_patterns(&one.asked.paths.iter().map(String::as_str).collect::<Vec<_>>());
        if patterns.iter().all(|pattern| pattern.is_negation()) {
            return Err("its `paths` single out no files".into());
        }
        for pattern in patterns.iter().filter(|pattern| !pattern.is_negation()) {
            let base = base_of_rule(target).unwrap_or_default();
            let found = find_match(snapshot, base, pattern, &patterns, &is_readable);
            samples.push(found.ok_or_else(|| format!("the pattern `{}` matches no file", pattern.written))?);
        }
    } else {
        let written = one.asked.target.as_deref().unwrap_or_default();
        let dir = snapshot.dir(written).or(snapshot.dir(parent(target)));
        let is_sample = |path: &str| is_readable(path) && file_name(path) != claude::INSTRUCTIONS;
        let found = dir.and_then(|dir| find_file(snapshot, dir, &is_sample));
        samples.push(found.ok_or_else(|| format!("{written} has no file that Claude would read"))?);
    }
    let id = after.file_at(one.holder());
    let loads = |path: &str| {
        read(path).loads.iter().chain(&session.at_launch().loads).any(|load| Some(load.file) == id)
    };
    match samples.iter().find(|path| !loads(path)) {
        Some(path) => Err(format!("{} would not load on a read of {path}", one.holder())),
        None => Ok(()),
    }
}

fn is_listed(after: &World, one: &Placed) -> Result<(), String> {
    let (root, target) = (&after.view().root, &one.target);
    let launch = if target.contains(&format!("/{}/", claude::DIR)) { home(target) } else { "" };
    let listing = Listing::start(after, root.join(launch), &[]);
    match listing.skills.iter().any(|item| item.file.real == root.join(target)) {
        true => Ok(()),
        false => Err(format!("the client would not list {target} as a skill. Give it another `target`")),
    }
}

/// The directory whose launch a move is to shrink: the root, or else the one whose instructions it is from.
fn launch_of<'a>(before: &World, one: &'a Placed) -> Option<&'a str> {
    ["", home(&one.source)].into_iter().find(|dir| before.launch_context(dir).contains(one.file))
}

fn leaves_the_launch(before: &World, after: &World, one: &Placed) -> Result<(), String> {
    let launch = after.launch_context(launch_of(before, one).unwrap_or_default());
    let Some(target) = after.file_at(&one.target) else { return Ok(()) };
    let is_of_it =
        |load: &&Load| load.file == target || matches!(load.why, Why::Import(by, _) if by == target);
    let found = launch.loads().find(is_of_it).map(|load| after.show(load.file));
    found.map_or(Ok(()), |path| Err(format!("{path} would still load at launch")))
}

/// Only a moved file, or one that moved text imports, may leave the launch.
fn the_rest_still_loads(before: &World, after: &World, applied: &Applied) -> Result<(), Refusal> {
    let (old, new) = (before.launch_context(""), after.launch_context(""));
    for load in old.loads() {
        let is_moved = |file: FileId, at: Option<usize>| {
            let covers = |one: &Placed| one.heading.is_none() || at.is_some_and(|at| one.span.contains(&at));
            applied.placed.iter().any(|one| one.file == file && covers(one))
        };
        let is_import_moved = |(by, index): &(&Load, usize)| {
            is_moved(by.file, Some(before.document(by.file).imports[*index].span.start))
        };
        let path = before.show(load.file);
        let stays = after.file_at(&path).is_some_and(|id| new.contains(id) || after.document(id).is_blank());
        if !stays && !is_moved(load.file, None) && !load.chain(old.loads()).iter().any(is_import_moved) {
            return Err(applied.refusal(&path, format!("{path} would no longer load at launch")));
        }
    }
    Ok(())
}

fn the_launch_falls(before: &World, after: &World, applied: &Applied) -> Result<(), Refusal> {
    let mut moves: Vec<_> = applied.placed.iter().enumerate().collect();
    // The shortest text is the likeliest to cost less than its pointer.
    moves.sort_by_key(|(_, one)| one.span.len());
    for (index, one) in moves {
        let Some(dir) = launch_of(before, one) else { continue };
        let (was, is) = (launch_cost(before, dir), launch_cost(after, dir));
        if is >= was {
            let why = format!("the launch would not fall: it would go from {was} to {is:#}");
            return Err(Refusal { index, why });
        }
    }
    Ok(())
}
