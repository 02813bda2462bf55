//! Frontmatter that the client finds, and in which it finds no `paths`.

use ctxgate_context::document::{Frontmatter, Yaml};
use ctxgate_policy::text::lines;

use super::{
    flaw::Flaw,
    keys::{is_scoping_key, key_span, may_be_scoping_key, narrows},
    quoting::{mends, quote_patterns, quote_values},
};

pub(super) fn in_frontmatter(source: &str, frontmatter: &Frontmatter, file_name: &str) -> Option<Flaw> {
    let key_at = |wanted: &dyn Fn(&str) -> bool| key_span(source, frontmatter.span.clone(), wanted);
    let paths_key = || key_at(&|key| key == "paths");
    let says_always = |(_, line): (usize, &str)| {
        line.split_once(':').is_some_and(|(key, value)| {
            key == "alwaysApply" && value.contains("true") || key == "trigger" && value.contains("always_on")
        })
    };
    if lines(source, frontmatter.span.clone()).any(says_always) && paths_key().is_none() {
        return None;
    }
    let quote = |span, cause: &str| {
        let help = "write `paths:` and under it each pattern in quotes, as in `  - \"**/*.ts\"`";
        Some(Flaw { edits: quote_patterns(source, frontmatter.span.clone()), ..Flaw::new(span, cause, help) })
    };
    let keys = match &frontmatter.keys {
        Ok(keys) => keys,
        Err(error) => {
            let error = error.lines().next().unwrap_or_default().split(" at line").next().unwrap_or_default();
            let mut fault =
                quote(key_at(&is_scoping_key)?, &format!("its frontmatter is not valid YAML ({error})"))?;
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
        Some(Yaml::Map(_)) => return quote(paths_key()?, "YAML reads its `paths` as a map"),
        Some(Yaml::List(items))
            if items.iter().any(|item| matches!(item, Yaml::Map(_)))
                && items.iter().all(|item| item.strings().is_empty()) =>
        {
            return quote(paths_key()?, "YAML reads the items of its `paths` as maps");
        }
        Some(value) if !value.strings().is_empty() => return None,
        None if keys.is_empty() => {
            let cause = "YAML finds no key in its frontmatter, for want of a space after the colon";
            return quote(key_at(&is_scoping_key)?, cause);
        }
        _ => {}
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
        let (holder, _) = keys.iter().find(is_holder)?;
        let cause = format!("its `paths:` stands under `{holder}:`, where the client does not look");
        return Some(Flaw::new(paths_key()?, cause, "move it to the top level"));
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
    let help = match is_alone {
        true if edits.is_empty() => format!("rename `{key}` to `paths`, and put commas between its patterns"),
        true => format!("rename `{key}` to `paths`"),
        false => "put all its patterns under one `paths:`".into(),
    };
    let cause = format!("the client scopes by `paths:`, and ignores `{key}:`");
    Some(Flaw { edits, ..Flaw::new(span, cause, help) })
}
