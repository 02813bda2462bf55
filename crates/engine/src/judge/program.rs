//! Puts questions to a program, and caches its answers.

use std::{
    io::{Seek, Write},
    process::Command,
    time::Duration,
};

use ctxgate_policy::digest;
use rayon::prelude::*;
use wait_timeout::ChildExt;

use super::{
    answer::{self, Answer},
    prompt::Question,
};
use crate::{cache::Cache, prelude::*};

/// The client with no tools, MCP servers, skills or hooks. The user's settings stay, as they may hold the way
/// to sign in.
const CLIENT: [&str; 15] = [
    "claude",
    "-p",
    "--output-format",
    "json",
    "--tools",
    "",
    NO_SERVERS,
    "--disallowedTools=mcp__*",
    "--disable-slash-commands",
    "--no-session-persistence",
    "--setting-sources",
    "user",
    "--settings",
    r#"{"disableAllHooks":true}"#,
    "--max-turns=1",
];
/// The client refuses this where an organisation manages its servers. Those then start, but give no tools.
const NO_SERVERS: &str = "--strict-mcp-config";
/// The last two keep the client from expanding an `@path` in the prompt into that file's text.
const SWITCHES: [&str; 3] =
    ["CLAUDE_CODE_DISABLE_AUTO_MEMORY", "CLAUDE_CODE_DISABLE_CLAUDE_MDS", "CLAUDE_CODE_DISABLE_ATTACHMENTS"];
const MAX_CACHED: usize = 2000;

pub struct Program {
    words: Vec<String>,
    timeout: Duration,
    cache: Option<Cache>,
}

impl Program {
    /// The one that `line` starts, or else the client.
    pub fn new(workspace: &Workspace, line: Option<&str>, timeout: Duration) -> Result<Self> {
        let words =
            line.filter(|line| !line.is_empty()).map_or(Ok(CLIENT.map(String::from).into()), words)?;
        let dir = workspace.project.repository().ok().map(|found| found.common_dir.join("ctxgate/judge"));
        Ok(Self { words, timeout, cache: dir.map(|dir| Cache { dir, max_files: MAX_CACHED }) })
    }

    pub fn name(&self) -> &str {
        &self.words[0]
    }

    /// What this program said to this question before.
    pub fn cached(&self, question: &Question) -> Option<Answer> {
        Answer::parse(str::from_utf8(&self.cache.as_ref()?.get(&self.key(question))?).ok()?).ok()
    }

    /// The answers in the order of their questions, each of which comes with its `cached` one. `on_answer` is
    /// called after each call.
    pub fn answer(
        &self,
        questions: Vec<(&Question, Option<Answer>)>,
        on_answer: impl Fn() + Sync,
    ) -> Result<Vec<Answer>> {
        let ask = |question: &Question| {
            let output =
                self.ask(&question.prompt).with_context(|| format!("the judge `{}` failed", self.name()))?;
            let answer = Answer::parse(&output)
                .map_err(|why| anyhow!("the judge's answer makes no sense: {}", shortened(&why)))?;
            self.cache.as_ref().and_then(|cache| cache.put(&self.key(question), || output.into()));
            on_answer();
            Ok(answer)
        };
        let answers =
            questions.into_par_iter().map(|(question, cached)| cached.map_or_else(|| ask(question), Ok));
        let answers = answers.collect();
        self.cache.iter().for_each(Cache::prune);
        answers
    }

    fn key(&self, question: &Question) -> String {
        digest([&*self.words.join("\0"), &question.prompt])
    }

    fn ask(&self, prompt: &str) -> Result<String> {
        let args = || self.words[1..].iter();
        match self.run(args(), prompt) {
            Err(error) if self.words == CLIENT && error.to_string().contains(NO_SERVERS) => {
                self.run(args().filter(|arg| *arg != NO_SERVERS), prompt)
            }
            result => result,
        }
    }

    fn run<'a>(&self, args: impl Iterator<Item = &'a String>, prompt: &str) -> Result<String> {
        // Files instead of pipes, so that a program which never reads or never stops writing blocks nothing.
        let (empty, [mut input, mut output, mut errors]) =
            (tempfile::tempdir()?, [tempfile::tempfile()?, tempfile::tempfile()?, tempfile::tempfile()?]);
        input.write_all(prompt.as_bytes())?;
        input.rewind()?;
        // `Command` alone finds no `claude.cmd`, which is what npm installs on Windows.
        let path = which::which_global(self.name()).unwrap_or_else(|_| PathBuf::from(self.name()));
        let mut command = Command::new(path);
        command.args(args).current_dir(&empty).envs(SWITCHES.map(|switch| (switch, "1")));
        // A hook's environment would lead the program back to the repository.
        for name in ["GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE", "PWD", "OLDPWD"] {
            command.env_remove(name);
        }
        let child = command.stdin(input).stdout(output.try_clone()?).stderr(errors.try_clone()?).spawn();
        let mut child = child.context("cannot start it. Install it, or name another with --judge-command")?;
        let Some(status) = child.wait_timeout(self.timeout)? else {
            let _ = child.kill().and_then(|()| child.wait());
            let waited = count(self.timeout.as_secs() as usize, "second");
            bail!("it gave no answer within {waited}. Raise --judge-timeout");
        };
        output.rewind().and_then(|()| errors.rewind())?;
        let (output, errors) = (answer::read(output)?, answer::read(errors)?);
        if !status.success() {
            bail!("{status}: {}", shortened(&answer::reported_error(&output).unwrap_or(errors)));
        }
        Ok(output)
    }
}

fn shortened(said: &str) -> String {
    Secrets::mask(said.trim()).chars().take(300).collect()
}

fn words(line: &str) -> Result<Vec<String>> {
    let words = if Path::new(line).is_file() { Some(vec![line.into()]) } else { split(line, cfg!(windows)) };
    let mut words = words.filter(|words| !words.is_empty()).context("--judge-command is not a command")?;
    // It runs in another directory, so paths that are relative to this one have to be spelled out.
    let is_path = |word: &&mut String| word.contains(std::path::is_separator) && Path::new(word).is_file();
    for word in words.iter_mut().filter(is_path) {
        *word = std::path::absolute(&*word)?.to_string_lossy().into();
    }
    Ok(words)
}

/// As a shell does. Where a backslash separates directories, it escapes nothing.
fn split(line: &str, keeps_backslashes: bool) -> Option<Vec<String>> {
    // No argument can hold a NUL, so one stands in for each backslash.
    let line = if keeps_backslashes { line.replace('\\', "\0") } else { line.into() };
    Some(shlex::split(&line)?.iter().map(|word| word.replace('\0', "\\")).collect())
}

#[cfg(test)]
mod tests {
    use super::split;

    #[test]
    fn a_windows_path_keeps_its_backslashes() {
        let words = split(r#""C:\Program Files\py.exe" tools\judge.py '\\server\share'"#, true);
        assert_eq!(
            words.unwrap_or_default(),
            [r"C:\Program Files\py.exe", r"tools\judge.py", r"\\server\share"]
        );
        assert_eq!(split(r"my\ judge -q", false).unwrap_or_default(), ["my judge", "-q"]);
    }
}
