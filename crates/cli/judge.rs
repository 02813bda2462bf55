//! Puts the questions of `check --judge` to a program, and caches its answers.

use std::{
    fs::{self, File},
    io::{Read, Seek, Write},
    path::{Path, PathBuf},
    process::Command,
    time::Duration,
};

use anyhow::{Context, Result, anyhow, bail};
use ctxgate_checks::Gate;
use ctxgate_compare::Baseline;
use ctxgate_context::{Tokens, World};
use ctxgate_engine::{
    Workspace,
    judge::{self, Answer, Question},
};
use ctxgate_policy::{Declared, Finding, Secrets, count};
use rayon::prelude::*;
use wait_timeout::ChildExt;

use crate::{args::Judge, progress::Progress};

/// The client with no tools, MCP servers, skills or hooks. The user's settings stay, as they may hold the way
/// to sign in.
const CLIENT: [&str; 14] = [
    "claude",
    "-p",
    "--output-format",
    "json",
    "--tools",
    "",
    "--strict-mcp-config",
    "--disable-slash-commands",
    "--no-session-persistence",
    "--setting-sources",
    "user",
    "--settings",
    r#"{"disableAllHooks":true}"#,
    "--max-turns=1",
];
/// The last two keep the client from expanding an `@path` in the prompt into that file's text.
const SWITCHES: [&str; 3] =
    ["CLAUDE_CODE_DISABLE_AUTO_MEMORY", "CLAUDE_CODE_DISABLE_CLAUDE_MDS", "CLAUDE_CODE_DISABLE_ATTACHMENTS"];
const MAX_ANSWER_BYTES: u64 = 1024 * 1024;
const MAX_CACHED: usize = 2000;

impl Judge {
    /// The conflicts that a model finds, if `--judge` asks for them.
    pub fn findings(
        &self,
        workspace: &Workspace,
        gate: &Gate,
        world: &World,
        olders: &[Baseline],
    ) -> Result<Vec<Finding>> {
        if !self.judge || gate.policy.is_off(ctxgate_checks::Conflict.info().id) {
            return Ok(Vec::new());
        }
        let command = self.command()?;
        let questions = judge::questions(gate, world, olders);
        workspace.verify()?;
        let cache = Cache(
            workspace.project.repository().ok().map(|repository| repository.common_dir.join("ctxgate/judge")),
        );
        let key = |question: &Question| question.key(&command.join("\0"));
        let known: Vec<Option<Answer>> = questions.iter().map(|question| cache.get(&key(question))).collect();
        let open: Vec<&Question> = questions
            .iter()
            .zip(&known)
            .filter(|(_, answer)| answer.is_none())
            .map(|(question, _)| question)
            .collect();
        let (calls, tokens) = (open.len(), open.iter().map(|question| question.tokens).sum::<Tokens>());
        let plan = format!("{} with {tokens:#}", count(calls, "call"));
        if calls > self.judge_max_calls || tokens.0 > self.judge_max_tokens {
            bail!(
                "--judge would take {plan}, over the cap of {} and {:#}. Judge a change with --staged or --base, \
                 or raise --judge-max-calls and --judge-max-tokens",
                count(self.judge_max_calls, "call"),
                Tokens(self.judge_max_tokens)
            );
        }
        let _ = writeln!(
            anstream::stderr(),
            "judge: {plan} to `{}`; {} cached",
            ctxgate_report::plain(&command[0]),
            count(questions.len() - calls, "answer")
        );
        let progress = Progress::start("Asking the judge", Some(calls));
        let answer = |(question, known): (Question, Option<Answer>)| {
            if let Some(answer) = known {
                return Ok((question, answer));
            }
            let output = self
                .ask(&command, &question.prompt)
                .with_context(|| format!("the judge `{}` failed", command[0]))?;
            let answer = Answer::parse(&output)
                .map_err(|why| anyhow!("the judge's answer makes no sense: {}", Secrets::mask(&why)))?;
            cache.put(&key(&question), &output);
            progress.step();
            Ok((question, answer))
        };
        let answers = questions.into_par_iter().zip(known).map(answer).collect::<Result<Vec<_>>>();
        cache.prune();
        Ok(judge::verdicts(gate, world, &answers?))
    }

    fn command(&self) -> Result<Vec<String>> {
        let Some(line) = self.judge_command.as_ref().filter(|line| !line.is_empty()) else {
            return Ok(CLIENT.map(String::from).into());
        };
        let words = if Path::new(line).is_file() { Some(vec![line.clone()]) } else { shlex::split(line) };
        let mut words =
            words.filter(|words| !words.is_empty()).context("--judge-command is not a command")?;
        // It runs in another directory, so paths that are relative to this one have to be spelled out.
        for word in words
            .iter_mut()
            .filter(|word| word.contains(std::path::is_separator) && Path::new(word).is_file())
        {
            *word = std::path::absolute(&*word)?.to_string_lossy().into();
        }
        Ok(words)
    }

    fn ask(&self, words: &[String], prompt: &str) -> Result<String> {
        // Files instead of pipes, so that a program which never reads or never stops writing blocks nothing.
        let (empty, [mut input, output, errors]) =
            (tempfile::tempdir()?, [tempfile::tempfile()?, tempfile::tempfile()?, tempfile::tempfile()?]);
        input.write_all(prompt.as_bytes())?;
        input.rewind()?;
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]).current_dir(&empty).envs(SWITCHES.map(|switch| (switch, "1")));
        // A hook's environment would lead the program back to the repository.
        for name in ["GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE", "PWD", "OLDPWD"] {
            command.env_remove(name);
        }
        let child = command.stdin(input).stdout(output.try_clone()?).stderr(errors.try_clone()?).spawn();
        let mut child = child.context("cannot start it. Install it, or name another with --judge-command")?;
        let Some(status) = child.wait_timeout(Duration::from_secs(self.judge_timeout.into()))? else {
            let _ = child.kill().and_then(|()| child.wait());
            bail!(
                "it gave no answer within {}. Raise --judge-timeout",
                count(self.judge_timeout as usize, "second")
            );
        };
        let (output, errors) = (read(output)?, read(errors)?);
        if !status.success() {
            let said =
                Answer::parse(&output).err().filter(|why| why.contains("reports an error")).unwrap_or(errors);
            bail!("{status}: {}", Secrets::mask(said.trim()).chars().take(300).collect::<String>());
        }
        Ok(output)
    }
}

fn read(mut file: File) -> Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.take(MAX_ANSWER_BYTES).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// It is disposable: an entry that cannot be read or written is simply asked for again.
struct Cache(Option<PathBuf>);

impl Cache {
    fn get(&self, key: &str) -> Option<Answer> {
        Answer::parse(&fs::read_to_string(self.0.as_ref()?.join(key)).ok()?).ok()
    }

    fn put(&self, key: &str, output: &str) -> Option<()> {
        let dir = self.0.as_ref()?;
        fs::create_dir_all(dir).ok()?;
        let mut file = tempfile::NamedTempFile::new_in(dir).ok()?;
        file.write_all(output.as_bytes()).ok()?;
        file.persist(dir.join(key)).ok().map(drop)
    }

    fn prune(&self) {
        let entries = self.0.iter().flat_map(fs::read_dir).flatten().flatten();
        let mut files: Vec<_> = entries
            .filter_map(|entry| Some((entry.metadata().ok()?.modified().ok()?, entry.path())))
            .collect();
        files.sort();
        files.iter().rev().skip(MAX_CACHED).for_each(|(_, old)| drop(fs::remove_file(old)));
    }
}
