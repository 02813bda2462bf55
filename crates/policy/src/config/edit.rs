//! Changes to a policy file that keep its comments and its order.

use toml_edit::{DocumentMut, Item, Table};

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
    if let Some((first, heading)) =
        entries.get_mut(0).filter(|first| is_spent[0] && !has_comment(first)).zip(heading)
    {
        first.decor_mut().set_prefix(heading);
    }
    // The library writes every line end as LF.
    let text = policy.to_string().replace("\r\n", "\n");
    Some(if source.contains("\r\n") { text.replace('\n', "\r\n") } else { text })
}
