//! What has to load at launch, because no read of a file would bring it in when it is needed.

use super::reading::{Reading, Sentence, has_any, is_among, words};

struct Topic {
    name: &'static str,
    /// In a title, one of these words is enough.
    in_title: &'static str,
    /// In a sentence, one of these counts if the sentence gives an order.
    in_order: &'static str,
    /// These count in any sentence.
    phrases: &'static [&'static str],
}

pub(super) const COMMANDS: &str = "commands";
const WORKFLOW: &str = "workflow";
/// A text with a command in every so many bytes is about commands, though no sentence orders one.
const BYTES_PER_COMMAND: usize = 400;

const TOPICS: [Topic; 5] = [
    Topic {
        name: "commits",
        in_title: "git commit commits committing branch branches branching pr prs pull merging changelog \
            changeset changesets",
        in_order: "commit commits committing committed pr prs rebase squash changeset changesets",
        phrases: &[
            "commit message",
            "conventional commit",
            "force push",
            "branch name",
            "push to ",
            "pull request title",
            "pull request description",
            "open a pull request",
        ],
    },
    Topic {
        name: COMMANDS,
        in_title: "command commands running setup install installation quickstart started",
        in_order: "",
        phrases: &[],
    },
    Topic {
        name: "deployment",
        in_title: "deploy deploys deploying deployment deployments release releases releasing publishing",
        in_order: "deploy deploys deploying deployed deployment deployments",
        phrases: &[],
    },
    Topic {
        name: "secrets",
        in_title: "secret secrets credentials security privacy",
        in_order: "secret secrets credential credentials passwords",
        phrases: &[],
    },
    Topic {
        name: WORKFLOW,
        in_title: "workflow workflows process policy review reviews communication collaboration \
            subagent subagents planning behavior behaviour communicate claude",
        in_order: "subagent subagents",
        phrases: &[
            "ask the user",
            "ask before ",
            "ask first ",
            "before starting ",
            "before you start ",
            "before any response",
            "before any task",
            "before reporting ",
            "before finishing ",
            "before grep",
            "before searching ",
        ],
    },
];

const TOOLS: &str = "git gh npm npx pnpm yarn bun make just cargo go uv pip poetry pytest python gradle ./gradlew \
    mvn dotnet docker kubectl helm terraform turbo nx bundle rake composer rm sudo";
const SHELLS: &str = "sh bash shell zsh console powershell ps1 pwsh";
const ENGLISH: &str = "the and to of is are for with that not use when from this be it or";
/// Common words of other languages that are written in Latin letters, and are no English words.
const FOREIGN: &str = "und der das nicht ist für mit wird werden oder bei nie immer \
    que para não deve devem com uma ser por los las una del nunca siempre sempre \
    les des est pour dans avec pas une jamais toujours che della het een niet";

/// Whether the guards can read a unit. They know English alone.
pub(super) fn is_english(reading: &Reading) -> bool {
    let is_foreign = |sentence: &Sentence| {
        let letters = sentence.words.iter().flat_map(|word| word.chars()).filter(|c| c.is_alphabetic());
        let other_letters = letters.filter(|&c| c > '\u{24f}').count();
        let own_words = sentence.words.iter().filter(|word| word.is_ascii()).count();
        let count = |list| sentence.words.iter().filter(|word| is_among(list, word)).count();
        other_letters >= 8 && other_letters > 2 * own_words || count(FOREIGN) > count(ENGLISH).max(1)
    };
    let all = || reading.sentences.iter().flat_map(|sentence| &sentence.words);
    let (total, english) = (all().count(), all().filter(|word| is_among(ENGLISH, word)).count());
    let accented = all().filter(|word| !word.is_ascii()).count();
    let foreign = all().filter(|word| is_among(FOREIGN, word)).count();
    !reading.sentences.iter().any(is_foreign)
        && english * 2 >= accented + foreign
        && (english > 0 || total < 150)
}

/// What a title is about, if that has to stay.
pub(super) fn topic_of_title(title: &str) -> Option<&'static str> {
    // A path in a title names a place, whatever its directories are called.
    let is_path =
        |word: &str| word.ends_with('/') || word.contains('.') && word.contains(char::is_alphabetic);
    let plain = title.split_whitespace().filter(|word| !is_path(word.trim_end_matches([')', '.'])));
    topic_of_words(&words(&plain.collect::<Vec<_>>().join(" ")))
}

fn topic_of_words(words: &[String]) -> Option<&'static str> {
    let topic = TOPICS.iter().find(|topic| words.iter().any(|word| is_among(topic.in_title, word)))?;
    Some(topic.name)
}

fn is_command(code: &str) -> bool {
    let mut steps = code.trim_start_matches("$ ").split("&& ");
    steps.any(|step| step.split_once(' ').is_some_and(|(tool, _)| is_among(TOOLS, tool)))
}

fn names_a_command(sentence: &Sentence) -> bool {
    sentence.code.iter().any(|code| is_command(code))
}

/// Whether a sentence tells the agent which of its own tools to reach for, which it does before any read.
fn chooses_a_tool(sentence: &Sentence) -> bool {
    sentence.has_any("invoke activate") && sentence.has_any("skill skills")
        || sentence.opens_with("use prefer always") && sentence.has_phrase(&["mcp tool", "mcp server"])
}

fn topic_of(sentence: &Sentence) -> Option<&'static str> {
    if sentence.is_heading {
        return topic_of_words(&sentence.words);
    }
    let is_order = sentence.is_order();
    let is_about = |topic: &&Topic| {
        sentence.has_order_about(topic.in_order)
            || (is_order || !sentence.is_entry) && sentence.has_phrase(topic.phrases)
    };
    let gives_command =
        (is_order || sentence.has_any("run") && !sentence.is_entry) && names_a_command(sentence);
    let named = TOPICS.iter().find(is_about).map(|topic| topic.name);
    named.or(gives_command.then_some(COMMANDS)).or(chooses_a_tool(sentence).then_some(WORKFLOW))
}

/// Each topic in a unit's text that has to stay, with the offset where it first comes up.
pub(super) fn topics(reading: &Reading) -> Vec<(usize, &'static str)> {
    let in_prose = reading.sentences.iter().filter_map(|sentence| Some((sentence.at, topic_of(sentence)?)));
    let shell = reading.fences.iter().filter(|fence| {
        is_among(SHELLS, &fence.language) || fence.language.is_empty() && fence.text.lines().any(is_command)
    });
    let commands = reading.names().filter(|code| is_command(code)).count();
    let is_dense = commands >= 2 && commands * BYTES_PER_COMMAND >= reading.bytes;
    let listed = reading.sentences.iter().find(|it| is_dense && names_a_command(it));
    let commands = shell.map(|fence| fence.at).chain(listed.map(|sentence| sentence.at));
    let mut found: Vec<(usize, &str)> = Vec::new();
    for (at, topic) in in_prose.chain(commands.map(|at| (at, COMMANDS))) {
        if found.iter().all(|(_, known)| *known != topic) {
            found.push((at, topic));
        }
    }
    found
}

/// Whether a text lists the commands of the product that the repository builds, as against those that build it.
/// `introduction` is how the file describes the project.
pub(super) fn is_product_manual(reading: &Reading, introduction: &[String]) -> bool {
    let commands: Vec<&str> = reading.names().filter_map(|code| Some(code.split_once(' ')?.0)).collect();
    let is_product = |program: &str| {
        let name = words(program);
        !is_among(TOOLS, program)
            && !program.contains('/')
            && !name.is_empty()
            && introduction.windows(name.len()).any(|own| own == name)
    };
    let of_product = commands.iter().filter(|program| is_product(program)).count();
    let is_for_work = reading.sentences.iter().any(|it| it.has_any("test tests lint") && names_a_command(it));
    of_product >= 10
        && of_product * 2 > commands.len()
        && !is_for_work
        && reading.orders() * 12 <= reading.sentences.len()
}

/// Where a text forbids changing some files. Nobody looks that up before they change one.
pub(super) fn ban_on_edits(reading: &Reading) -> Option<usize> {
    let bans = |words: &[String]| {
        let is_ban = |pair: &[String]| {
            is_among("never not don't", &pair[0])
                && is_among("edit modify touch change delete hand", &pair[1])
        };
        words.windows(2).any(is_ban)
    };
    let in_prose = reading.sentences.iter().find(|it| bans(&it.words)).map(|sentence| sentence.at);
    in_prose.or_else(|| reading.fences.iter().find(|it| bans(&words(&it.text))).map(|fence| fence.at))
}

/// Whether some heading in a text is about something that has to stay.
pub(super) fn has_guarded_heading(reading: &Reading) -> bool {
    reading.sentences.iter().any(|sentence| sentence.is_heading && topic_of(sentence).is_some())
}

/// Whether a title says that its text is for every task.
pub(super) fn is_for_every_task(title: &str) -> bool {
    has_any(title, "critical mandatory always never general golden overview purpose stack")
}

/// Whether a text about tests also asks for them, or puts them beside the code, and so speaks to whoever
/// edits a source file.
pub(super) fn asks_for_tests(reading: &Reading) -> bool {
    reading.sentences.iter().any(|sentence| {
        let is_of_change = sentence.has_any("every each all new any")
            && sentence.has_any(
                "change changes feature features fix fixes bug code function functions endpoint endpoints \
                must need needs require requires",
            );
        sentence.has_any("tdd coverage")
            || sentence.has_any("test tests tested")
                && (is_of_change
                    || sentence.has_phrase(&["tests first ", "test first "])
                    || sentence.has_phrase(&["beside ", "alongside ", "next to ", "colocate", "co locate"]))
    })
}
