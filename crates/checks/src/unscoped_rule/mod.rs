mod quoting;

use std::ops::Range;

use ctxgate_context::{
    Document, FileId,
    document::{Frontmatter, Yaml},
    pattern::rule_patterns,
};

use quoting::{lines, mends, quote_patterns, quote_values};

use crate::prelude::*;

declare! {
    /// A rule that is meant to be scoped, but always loads.
    ///
    /// Only the key `paths`, in frontmatter that starts on the first line and parses as YAML, scopes a
    /// rule. With anything else the client loads the rule into every session, and says nothing.
    ///
    /// ```markdown
    /// ---
    /// globs: src/**/*.ts     <- Cursor's key. Claude Code needs `paths:`
    /// ---
    /// ```
    ///
    /// `ctxgate fix` renames the key, moves the frontmatter to the first line, and quotes patterns such as
    /// `**/*.ts`, which YAML otherwise takes for an alias. A rule with `alwaysApply: true` is left alone.
    UnscopedRule = "unscoped-rule", Error, is_about_whole_file
}

struct Fault {
    span: Range<usize>,
    cause: String,
    help: String,
    edits: Vec<(Range<usize>, String)>,
}

impl StateCheck for UnscopedRule {
    fn affected(&self, change: &Change) -> Focus {
        change.edited_files()
    }

    fn inspect(&self, side: &Side, focus: &Focus) -> Vec<Finding> {
        let is_unscoped = |id: &FileId| {
            focus.has(*id)
                && side.world.document(*id).paths().is_empty()
                && !side.world.document(*id).is_blank()
        };
        side.each_file(&side.world.layout().rule_files().filter(is_unscoped).collect(), |id| {
            let document = side.world.document(id);
            let found = match &document.frontmatter {
                Some(frontmatter) => in_frontmatter(&document.source, frontmatter, side.real(id).name()),
                None => None,
            };
            let finding = |fault: Fault| {
                let message = format!(
                    "{} always loads, at {:#}: {}",
                    side.world.show(id),
                    document.tokens(),
                    fault.cause
                );
                let fix = side
                    .inside(side.real(id))
                    .filter(|_| !fault.edits.is_empty())
                    .map(|path| Fix::edit(path, fault.edits));
                Finding::new(self, side.spot_at(id, fault.span), message).help(fault.help).fix(fix)
            };
            found
                .or_else(|| misplaced(document))
                .or_else(|| unfenced(document))
                .map(finding)
                .into_iter()
                .collect()
        })
    }
}

/// Keys that other tools use for `paths`, and slips for it.
fn is_scoping_key(key: &str) -> bool {
    let key: String = key.chars().filter(char::is_ascii_alphabetic).collect::<String>().to_lowercase();
    let known = [
        "path",
        "glob",
        "applyto",
        "appliesto",
        "filematchpattern",
        "filepattern",
        "pathpattern",
        "globpattern",
    ];
    known.contains(&key.trim_end_matches('s'))
        || key.len() > 3 && strsim::damerau_levenshtein(&key, "paths") <= 1
}

/// Keys that scope only if their values look like patterns.
fn may_be_scoping_key(key: &str, value: &Yaml) -> bool {
    ["file", "include", "pattern", "match", "scope"].contains(&key.to_lowercase().trim_end_matches('s'))
        && value.strings().iter().any(|text| text.contains('*') && !text.contains(' '))
}

fn narrows(strings: &[&str]) -> bool {
    rule_patterns(strings)
        .iter()
        .flat_map(|pattern| &pattern.lines)
        .any(|line| !matches!(&**line, "*" | "**" | "**/*"))
}

/// Tells a pattern from a sentence that happens to follow `Paths:` between two rules.
fn is_pattern(text: &str) -> bool {
    text.contains('*') || text.split(',').all(|part| !part.trim().contains(' '))
}

/// Where a key stands at the start of a line.
fn key_span(source: &str, span: Range<usize>, wanted: impl Fn(&str) -> bool) -> Option<Range<usize>> {
    lines(source, span).find_map(|(at, line)| {
        let key = line.split_once(':')?.0;
        let name = key.trim().trim_matches(['"', '\'']);
        let start = at + key.find(name)?;
        (!name.contains([' ', '#', '`']) && wanted(name)).then_some(start..start + name.len())
    })
}

fn in_frontmatter(source: &str, frontmatter: &Frontmatter, file_name: &str) -> Option<Fault> {
    let key_at = |wanted: &dyn Fn(&str) -> bool| key_span(source, frontmatter.span.clone(), wanted);
    let says_always = |(_, line): (usize, &str)| {
        line.split_once(':').is_some_and(|(key, value)| {
            key == "alwaysApply" && value.contains("true") || key == "trigger" && value.contains("always_on")
        })
    };
    if lines(source, frontmatter.span.clone()).any(says_always) && key_at(&|key| key == "paths").is_none() {
        return None;
    }
    let quote = |span, cause| {
        let help = "write `paths:` and under it each pattern in quotes, as in `  - \"**/*.ts\"`".into();
        Some(Fault { span, cause, help, edits: quote_patterns(source, frontmatter.span.clone()) })
    };
    let keys = match &frontmatter.keys {
        Ok(keys) => keys,
        Err(error) => {
            let error = error.lines().next().unwrap_or_default().split(" at line").next().unwrap_or_default();
            let mut fault =
                quote(key_at(&is_scoping_key)?, format!("its frontmatter is not valid YAML ({error})"))?;
            let values = quote_values(source, frontmatter.span.clone());
            if let Some((span, _)) = values.first() {
                (fault.span, fault.help) = (span.clone(), "put the whole value in quotes".into());
            }
            fault.edits.extend(values);
            fault.edits.sort_by_key(|(span, _)| span.start);
            if !mends(source, &fault.edits) {
                fault.edits.clear();
            }
            return Some(fault);
        }
    };
    match frontmatter.get("paths") {
        Some(Yaml::Map(_)) => {
            return quote(key_at(&|key| key == "paths")?, "YAML reads its `paths` as a map".into());
        }
        Some(Yaml::List(items))
            if items.iter().any(|item| matches!(item, Yaml::Map(_)))
                && items.iter().all(|item| item.strings().is_empty()) =>
        {
            return quote(
                key_at(&|key| key == "paths")?,
                "YAML reads the items of its `paths` as maps".into(),
            );
        }
        Some(value) if !value.strings().is_empty() => return None,
        Some(_) => {}
        None if keys.is_empty() => {
            return quote(
                key_at(&is_scoping_key)?,
                "YAML finds no key in its frontmatter, for want of a space after the colon".into(),
            );
        }
        None => {}
    }
    let scopes = |(key, value): &&(String, Yaml)| {
        // `applies_to: everyone` and a file's own `path:` describe the rule.
        let is_path = |text: &&str| text.contains(['*', '/', '.']) && !text.ends_with(file_name);
        let is_meant = key.to_lowercase().contains("glob")
            || key.eq_ignore_ascii_case("paths")
            || value.strings().iter().any(is_path);
        (is_scoping_key(key) && is_meant || may_be_scoping_key(key, value)) && narrows(&value.strings())
    };
    let Some((key, value)) = keys.iter().find(scopes) else {
        let is_holder = |(_, value): &&(String, Yaml)| matches!(value, Yaml::Map(inner) if inner.iter().any(|entry| entry.0 == "paths" && scopes(&entry)));
        let cause = format!(
            "its `paths:` stands under `{}:`, where the client does not look",
            keys.iter().find(is_holder)?.0
        );
        return Some(Fault {
            span: key_at(&|key| key == "paths")?,
            cause,
            help: "move it to the top level".into(),
            edits: Vec::new(),
        });
    };
    let span = key_at(&|name| name == key.trim())?;
    // With two such keys, renaming one would lose the other's files.
    let is_alone = keys.iter().filter(scopes).count() == 1 && frontmatter.get("paths").is_none();
    let has_spaces = |text: &&str| {
        text.split(" #").next().unwrap_or(text).split(',').any(|part| part.trim().contains(' '))
    };
    let mut edits = Vec::new();
    if is_alone && !value.strings().iter().any(has_spaces) {
        edits.push((span.clone(), "paths".into()));
        // On its second try the client takes a comment for a part of the value.
        if frontmatter.retried && value.strings().iter().any(|text| text.contains(" #")) {
            edits.extend(quote_patterns(source, frontmatter.span.clone()));
        }
    }
    Some(Fault {
        span,
        cause: format!("the client scopes by `paths:`, and ignores `{key}:`"),
        help: if is_alone {
            let commas = if edits.is_empty() { ", and put commas between its patterns" } else { "" };
            format!("rename `{key}` to `paths`{commas}")
        } else {
            "put all its patterns under one `paths:`".into()
        },
        edits,
    })
}

fn is_yaml(line: &str) -> bool {
    line.is_empty()
        || line.starts_with([' ', '\t', '-', '#'])
        || line.split_once(':').is_some_and(|(key, _)| !key.contains(' '))
}

/// A file that opens with a `paths:` which the client takes for text, since the `---` around it are wrong.
fn unfenced(document: &Document) -> Option<Fault> {
    let source = &*document.source;
    let fault = |span, cause: &str, help: &str| {
        Some(Fault { span, cause: cause.into(), help: help.into(), edits: Vec::new() })
    };
    if source.starts_with("---\r") && source.lines().next()?.contains("\rpaths:") {
        return fault(
            0..3,
            "its lines end with CR alone, so the client finds no frontmatter",
            "save it with LF or CRLF line ends",
        );
    }
    let opening = lines(source, 0..source.len())
        .take(60)
        .take_while(|(_, line)| is_yaml(line) && !line.starts_with('#'));
    let (at, line) =
        opening.clone().find(|(at, line)| line.starts_with("paths:") && *at >= document.body_start())?;
    let has_fence = opening.clone().any(|(_, line)| line.starts_with("---"));
    let span = Some(at..at + "paths".len()).filter(|_| has_fence && is_pattern(&line["paths:".len()..]))?;
    match &document.frontmatter {
        Some(frontmatter) if !source[..frontmatter.span.end].ends_with('\n') => fault(
            span,
            "a `---` inside a line ends its frontmatter early",
            "remove that `---`, which counts even in quotes",
        ),
        _ => fault(
            span,
            "its `paths:` does not stand between two lines of `---`",
            "start the file with `---`, and end the frontmatter with another",
        ),
    }
}

/// Frontmatter that something stands before.
fn misplaced(document: &Document) -> Option<Fault> {
    let source = &*document.source;
    let mut rest = lines(source, document.body_start()..source.len())
        .take(60)
        .take_while(|(_, line)| !line.starts_with("```") && !line.starts_with("~~~"));
    let (start, opener) = rest.find(|(_, line)| line.trim() == "---")?;
    let start = start + opener.len() - opener.trim_start().len();
    let closer = rest.take_while(|(_, line)| is_yaml(line)).find(|(_, line)| line.trim() == "---");
    let (close, closer) = closer?;
    let key = key_span(source, start..close, is_scoping_key)?;
    let inner = Frontmatter::parse(&source[start..])?;
    let is_scoped = inner.keys.is_err()
        || inner.get(&source[key]).is_some_and(|value| {
            narrows(&value.strings()) && value.strings().iter().all(|text| is_pattern(text))
        });
    let after = close + closer.len();
    let end = source[after..].find('\n').map_or(source.len(), |at| after + at + 1);
    let block = if source[..end].ends_with('\n') {
        source[start..end].to_owned()
    } else {
        format!("{}\n", &source[start..end])
    };
    let edits = match &source[..start] {
        _ if document.frontmatter.is_some() => Vec::new(),
        above if above.trim().is_empty() => vec![(0..start, String::new())],
        _ => vec![(0..0, block), (start..end, String::new())],
    };
    let (cause, help) = (
        "its frontmatter does not start the file".into(),
        "move the `---` block to the very first line".into(),
    );
    (is_scoped && start > 0).then_some(Fault { span: start..start + 3, cause, help, edits })
}
