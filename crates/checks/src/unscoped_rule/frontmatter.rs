//! Frontmatter that the client finds, and in which it finds no `paths`.

use ctxgate_context::document::{Frontmatter, Yaml};

use super::{
    flaw::Flaw,
    keys::{is_scoping_key, key_span, lines, may_be_scoping_key, narrows},
    quoting::{mends, quote_patterns, quote_values},
};

pub(super) fn in_frontmatter(source: &str, frontmatter: &Frontmatter, file_name: &str) -> Option<Flaw> {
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
        Some(Flaw {
            span,
            cause,
            help,
            edits: quote_patterns(source, frontmatter.span.clone()),
            is_certain: true,
        })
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
        return Some(Flaw {
            span: key_at(&|key| key == "paths")?,
            cause,
            help: "move it to the top level".into(),
            edits: Vec::new(),
            is_certain: true,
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
    Some(Flaw {
        span,
        cause: format!("the client scopes by `paths:`, and ignores `{key}:`"),
        help: if is_alone {
            let commas = if edits.is_empty() { ", and put commas between its patterns" } else { "" };
            format!("rename `{key}` to `paths`{commas}")
        } else {
            "put all its patterns under one `paths:`".into()
        },
        edits,
        is_certain: true,
    })
}
