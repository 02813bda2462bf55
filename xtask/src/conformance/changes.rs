//! What counts as a difference between two recordings of one step.

use ctxgate_testkit::case::{Entry, Item};

/// The client takes rules in directory order, which depends on the file system. Only these files have
/// a place that two machines agree on.
const ORDERED: [&str; 3] = ["CLAUDE.md", "CLAUDE.local.md", "MEMORY.md"];

/// One line for each difference.
pub fn between(recorded: &[Entry], now: &[Entry]) -> Vec<String> {
    let mut added: Vec<&Entry> = now.iter().collect();
    let mut take = |matches: &dyn Fn(&Entry) -> bool| {
        added.iter().position(|entry| matches(entry)).map(|at| added.remove(at))
    };
    let gone: Vec<_> = recorded.iter().filter(|old| take(&|new| new == *old).is_none()).collect();
    let describe = |old: &Entry| match take(&|new| new.path == old.path) {
        Some(new) => format!("~ {} is {}, and was {}", old.path, content(new), content(old)),
        None => format!("- {}", old.path),
    };
    let mut lines: Vec<_> = gone.into_iter().map(describe).collect();
    lines.extend(added.iter().map(|new| format!("+ {}", new.path)));

    if lines.is_empty() && order(recorded) != order(now) {
        lines.push(format!("the order is {}, and was {}", order(now), order(recorded)));
    }
    lines
}

/// The same for two recordings of a listing, whose order is fixed.
pub fn between_listings(recorded: &[Item], now: &[Item]) -> Vec<String> {
    let only_in = |own: &[Item], other: &[Item], sign: char| -> Vec<String> {
        let own = own.iter().filter(|item| !other.contains(item));
        own.map(|item| format!("{sign} {:?}", item.text)).collect()
    };
    let mut lines = [only_in(recorded, now, '-'), only_in(now, recorded, '+')].concat();
    if lines.is_empty() && recorded != now {
        let order = |items: &[Item]| items.iter().map(|item| &*item.name).collect::<Vec<_>>().join(" > ");
        lines.push(format!("the order is {}, and was {}", order(now), order(recorded)));
    }
    lines
}

fn content(entry: &Entry) -> String {
    match &entry.text {
        Some(text) => format!("{text:?}"),
        None => format!("{} bytes", entry.bytes.unwrap_or_default()),
    }
}

fn order(entries: &[Entry]) -> String {
    let paths = entries.iter().map(|entry| entry.path.as_str());
    paths.filter(|path| ORDERED.iter().any(|name| path.ends_with(name))).collect::<Vec<_>>().join(" > ")
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Entries are written `path=text`, with spaces between them.
    fn check(recorded: &str, now: &str, expected: &[&str]) {
        let entries = |list: &str| -> Vec<Entry> {
            let entry = |(path, text): (&str, &str)| Entry {
                path: path.into(),
                text: Some(text.into()),
                bytes: None,
                kept: None,
            };
            list.split_whitespace().map(|item| entry(item.split_once('=').unwrap())).collect()
        };
        assert_eq!(between(&entries(recorded), &entries(now)), expected);
    }

    #[test]
    fn files_come_go_and_change() {
        check("a=1 b=2", "b=3 c=4", &["- a", r#"~ b is "3", and was "2""#, "+ c"]);
    }

    #[test]
    fn a_second_copy_is_a_change() {
        check("a=1", "a=1 a=1", &["+ a"]);
    }

    #[test]
    fn only_the_order_of_rules_is_free() {
        check("rules/a.md=1 rules/b.md=2", "rules/b.md=2 rules/a.md=1", &[]);
        check(
            "CLAUDE.md=1 MEMORY.md=2",
            "MEMORY.md=2 CLAUDE.md=1",
            &["the order is MEMORY.md > CLAUDE.md, and was CLAUDE.md > MEMORY.md"],
        );
    }
}
