//! Changes to a policy file that keep its comments and its order.

use ctxgate_context::Tokens;
use toml_edit::{Document, DocumentMut, Item, Table, Value};

use super::limits::BudgetKey;
use crate::text::{line_end, with_lf};

/// The policy `source` without these fingerprints, and without each exception that has then lost all of its own.
pub fn without_fingerprints(source: &str, gone: &[&str]) -> Option<String> {
    let mut policy: DocumentMut = source.parse().ok()?;
    let entries = policy.get_mut("allow")?.as_array_of_tables_mut()?;
    // The comment above the first entry is often about them all.
    let heading = entries.get(0)?.decor().prefix().cloned();
    let mut is_spent = Vec::new();
    for entry in entries.iter_mut() {
        is_spent.push(entry.get_mut("fingerprints").and_then(Item::as_array_mut).is_some_and(|own| {
            let before = own.len();
            own.retain(|one| one.as_str().is_none_or(|one| !gone.contains(&one)));
            if own.len() < before {
                own.fmt();
            }
            before > 0 && own.is_empty()
        }));
    }
    let mut spent = is_spent.iter();
    entries.retain(|_| spent.next() == Some(&false));
    let has_comment = |entry: &Table| {
        entry.decor().prefix().and_then(|text| text.as_str()).is_some_and(|text| text.contains('#'))
    };
    let first = entries.get_mut(0).filter(|first| is_spent[0] && !has_comment(first));
    if let Some((first, heading)) = first.zip(heading) {
        first.decor_mut().set_prefix(heading);
    }
    Some(written_like(source, &policy))
}

/// The library writes every line end as LF.
fn written_like(source: &str, policy: &DocumentMut) -> String {
    with_lf(&policy.to_string()).replace('\n', line_end(source))
}

/// The policy `source` with these budgets.
pub fn with_budgets(source: &str, budgets: &[(BudgetKey, Tokens)]) -> Option<String> {
    if budgets.is_empty() {
        return Some(source.into());
    }
    let has_table = source.parse::<DocumentMut>().ok()?.contains_key("budget");
    // The library would put a new table above the comments that end the file.
    let added = match source {
        _ if has_table => "",
        "" => "[budget]\n",
        _ if source.ends_with('\n') => "\n[budget]\n",
        _ => "\n\n[budget]\n",
    };
    let mut policy: DocumentMut = [source, added].concat().parse().ok()?;
    for (key, tokens) in budgets {
        let table = policy.get_mut("budget")?;
        let table = if let Some(at) = key.table { table.get_mut("override")?.get_mut(at)? } else { table };
        let (table, mut value) = (table.as_table_like_mut()?, Value::from(i64::try_from(tokens.0).ok()?));
        match table.get_mut(key.name).and_then(Item::as_value_mut) {
            Some(old) => {
                *value.decor_mut() = old.decor().clone();
                *old = value;
            }
            None => drop(table.insert(key.name, Item::Value(value))),
        }
    }
    Some(written_like(source, &policy))
}

/// The policy `source` without the exceptions at these indexes, which are in order. The comment lines right
/// above one go with it, unless it is the first: those are often about them all.
pub fn without_exceptions(source: &str, gone: &[usize]) -> Option<String> {
    let policy = Document::parse(source).ok()?;
    let mut text = source.to_owned();
    let Some(entries) = policy.get("allow").filter(|_| !gone.is_empty()) else { return Some(text) };
    let Some(entries) = entries.as_array_of_tables() else {
        let mut policy = policy.into_mut();
        let inline = policy.get_mut("allow")?.as_array_mut()?;
        gone.iter().rev().for_each(|&at| drop(inline.remove(at)));
        return Some(written_like(source, &policy));
    };
    for &at in gone.iter().rev() {
        let entry = entries.get(at)?;
        let last = entry.iter().filter_map(|(_, item)| item.span()).map(|span| span.end).max()?;
        let end = text[last..].find('\n').map_or(text.len(), |line_end| last + line_end + 1);
        let mut start = text[..entry.span()?.start].trim_end_matches([' ', '\t']).len();
        let keeps_comments = at == 0 && gone.len() < entries.len();
        let above = text[..start].split_inclusive('\n').rev();
        let comments = above.take_while(|line| !keeps_comments && line.trim_start().starts_with('#'));
        start -= comments.map(str::len).sum::<usize>();
        // One blank line is enough where two would meet.
        let blank_after = text[end..].len() - text[end..].trim_start_matches(['\r', '\n']).len();
        let follows_gap = keeps_comments || start == 0 || text[..start].replace('\r', "").ends_with("\n\n");
        text.replace_range(start..if follows_gap { end + blank_after } else { end }, "");
    }
    while text.ends_with("\n\n") || text.ends_with("\n\r\n") {
        text.truncate(text.len() - if text.ends_with("\r\n") { 2 } else { 1 });
    }
    Some(text)
}
