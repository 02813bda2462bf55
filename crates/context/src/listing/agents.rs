//! The listing of subagents, which has no limit for an entry and no budget.

use super::{Kind, ListedFile, Listing, Omission, folders::Source, order};
use crate::{
    document::{Frontmatter, Yaml},
    prelude::*,
};

/// What a subagent needs to keep a memory of its own.
const MEMORY_TOOLS: [&str; 3] = ["Write", "Edit", "Read"];

impl Listing<'_> {
    pub(super) fn list_agents(&mut self, sources: &[Source]) {
        let sources = sources.iter().filter(|source| source.kind == Kind::Agent);
        // Within a folder the last path wins, and unlike with skills the user's own come last.
        let mut files: Vec<_> = sources.flat_map(|source| source.folder.of(Kind::Agent).rev()).collect();
        files.sort_by_key(|file| file.scope == Scope::User);
        let mut winners = FxHashMap::<&str, &Arc<ListedFile>>::default();
        for file in files {
            let disabled_by = self.settings.agent_disabled_by(file.name(), file.scope == Scope::Managed);
            let omission = (file.header().refusal.clone().map(Omission::Refused))
                .or(disabled_by.map(Omission::TurnedOff))
                .or_else(|| match *winners.get(file.name())? {
                    winner if winner.real == file.real => Some(Omission::SameFile(winner.clone())),
                    winner => Some(Omission::Shadowed(winner.clone())),
                });
            match omission {
                Some(omission) => self.omitted.push((file.clone(), omission)),
                None => drop(winners.insert(file.name(), file)),
            }
        }
        let has_remote_memory =
            self.world.layout().account.as_ref().is_some_and(|own| own.remote_memory.is_some());
        let has_memory = self.settings.memory_disabled_by(has_remote_memory).is_none();
        let items = winners.into_iter().filter_map(|(name, file)| {
            let tools = tools(file.document().frontmatter.as_ref()?, has_memory);
            let text = format!("- {name}: {} (Tools: {tools})", file.header().description);
            Some(self.item(name, file, text, None))
        });
        self.agents = items.collect();
        self.agents.sort_by(|a, b| {
            let by_alphabet = b.name.is_ascii().cmp(&a.name.is_ascii());
            by_alphabet.then_with(|| order::compare(&a.name, &b.name)).then_with(|| a.name.cmp(&b.name))
        });
    }
}

fn tools(frontmatter: &Frontmatter, has_memory: bool) -> String {
    let mut allowed = tool_names(frontmatter.get("tools"));
    let denied = tool_names(frontmatter.get("disallowedTools")).unwrap_or_default();
    let remembers = matches!(frontmatter.get("memory"), Some(Yaml::Text(scope)) if ["user", "project", "local"].contains(&&**scope));
    if let Some(allowed) = allowed.as_mut().filter(|_| remembers && has_memory) {
        let missing: Vec<_> = MEMORY_TOOLS.into_iter().filter(|tool| !allowed.contains(tool)).collect();
        allowed.extend(missing);
    }
    match allowed.filter(|allowed| !allowed.is_empty()) {
        None if denied.is_empty() => "All tools".into(),
        None => format!("All tools except {}", denied.join(", ")),
        Some(mut allowed) => {
            let denied: FxHashSet<&str> = denied.into_iter().collect();
            allowed.retain(|tool| !denied.contains(tool));
            if allowed.is_empty() { "None".into() } else { allowed.join(", ") }
        }
    }
}

/// `None` if the key is absent, or allows every tool with a `*`.
fn tool_names(value: Option<&Yaml>) -> Option<Vec<&str>> {
    let values = match value? {
        Yaml::List(items) => items.as_slice(),
        value => std::slice::from_ref(value),
    };
    let texts =
        values.iter().filter_map(|value| if let Yaml::Text(text) = value { Some(text) } else { None });
    let names = texts.flat_map(|text| {
        let mut is_in_parentheses = false;
        text.split(move |c| {
            is_in_parentheses = c == '(' || is_in_parentheses && c != ')';
            !is_in_parentheses && matches!(c, ',' | ' ')
        })
    });
    let names: Vec<&str> = names.map(str::trim).filter(|name| !name.is_empty()).collect();
    (!names.contains(&"*")).then_some(names)
}
