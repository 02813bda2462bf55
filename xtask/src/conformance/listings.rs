//! Reads the listings of skills and subagents back out of the messages that the client sent.

use ctxgate_testkit::case::Item;
use serde_json::Value;

use super::transcript::texts;

const SKILLS: &str = "The following skills are available for use with the Skill tool:\n\n";
const AGENTS: &str = "Available agent types for the Agent tool:\n";
const TOOLS: &str = " (Tools: ";

#[derive(Default, PartialEq)]
pub struct Listed {
    pub skills: Vec<Item>,
    pub agents: Vec<Item>,
}

impl Listed {
    /// Every entry in the messages of one request.
    pub fn in_request(messages: &Value) -> Self {
        let sections =
            |heading| texts(messages).into_iter().flat_map(move |text| text.split(heading).skip(1));
        Self {
            skills: sections(SKILLS).flat_map(skills).collect(),
            agents: sections(AGENTS).flat_map(agents).collect(),
        }
    }

    /// What each request lists that the one before it did not, without the client's `built_in` entries.
    pub fn by_step(requests: &[Value], built_in: &Self) -> Vec<Self> {
        let (mut skills, mut agents) = (0, 0);
        let new = |all: Vec<Item>, built_in: &[Item], known: &mut usize| {
            let earlier = std::mem::replace(known, all.len());
            all.into_iter()
                .skip(earlier)
                .filter(|item| !built_in.iter().any(|own| is_form_of(item, own)))
                .collect()
        };
        let step = |all: Self| Self {
            skills: new(all.skills, &built_in.skills, &mut skills),
            agents: new(all.agents, &built_in.agents, &mut agents),
        };
        requests.iter().map(Self::in_request).map(step).collect()
    }
}

/// Whether `item` is `whole`, perhaps cut short or down to its name.
fn is_form_of(item: &Item, whole: &Item) -> bool {
    let start = item.text.strip_suffix('…').map_or_else(|| format!("{}:", item.text), String::from);
    item == whole || whole.text.starts_with(&start)
}

/// Each entry is one line, or starts one.
fn skills(section: &str) -> Vec<Item> {
    let end = ["\n\n", "\n</system-reminder>"].iter().filter_map(|end| section.find(end)).min();
    let entries = section[..end.unwrap_or(section.len())].trim_start_matches("- ").split("\n- ");
    let item = |entry: &str| {
        let title = entry.split(": ").next().unwrap_or_default();
        let name = title.rsplit_once(" (").filter(|_| title.ends_with(')')).map_or(title, |(name, _)| name);
        Item { name: name.into(), text: format!("- {entry}") }
    };
    entries.map(item).collect()
}

/// A description can hold blank lines and lists, so an entry ends only with its tools.
fn agents(mut section: &str) -> Vec<Item> {
    let mut items = Vec::new();
    while let Some(entry) = section.strip_prefix("- ")
        && let Some(tools) = section.find(TOOLS)
    {
        let end = section[tools..].find('\n').map_or(section.len(), |at| tools + at);
        items.push(Item {
            name: entry.split(": ").next().unwrap_or_default().into(),
            text: section[..end].into(),
        });
        section = section.get(end + 1..).unwrap_or_default();
    }
    items
}

/// `text` without a listing of skills, which can share a message with a nested `AGENTS.md`.
pub fn without_skills(text: &str) -> String {
    let starts = ["New skills discovered in ", SKILLS];
    let mut text = text.replace(SKILLS, SKILLS.trim_end());
    for start in starts.map(str::trim_end) {
        while let Some(at) = text.find(start) {
            let end = text[at..].find("\n\n").map_or(text.len(), |end| at + end);
            text.replace_range(at..end, "");
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn entries_are_split_and_built_in_ones_left_out() {
        let request =
            |skills: &str, agents: &str| json!([format!("{SKILLS}{skills}\n\n{AGENTS}{agents}\n\nMore.")]);
        let built_in =
            Listed::in_request(&request("- init: Starts.\n- run: Runs it.", "- Plan: p (Tools: Read)"));
        let own = request(
            "- a (b): c: d\n- e\n- init\n- run: Ru…",
            "- x: one\n\n- two\n (Tools: All tools)\n- Plan: p (Tools: Read)",
        );
        let listed = Listed::by_step(&[own], &built_in).remove(0);
        assert_eq!(
            json!(listed.skills),
            json!([{"name": "a", "text": "- a (b): c: d"}, {"name": "e", "text": "- e"}])
        );
        assert_eq!(
            json!(listed.agents),
            json!([{"name": "x", "text": "- x: one\n\n- two\n (Tools: All tools)"}])
        );
    }
}
