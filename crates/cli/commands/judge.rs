//! `check --judge`, and its two halves for an agent that is its own judge.

use std::{
    io::{IsTerminal, Write},
    sync::atomic::{AtomicUsize, Ordering},
    time::Duration,
};

use ctxgate_checks::Gate;
use ctxgate_compare::Baseline;
use ctxgate_context::World;
use ctxgate_engine::judge::{Answer, Inquest, Program, Question};
use ctxgate_policy::Finding;

use crate::{args::Judge, prelude::*};

/// How many dropped verdicts are explained.
const MAX_DROPPED: usize = 20;

impl Judge {
    pub fn is_wanted(&self) -> bool {
        self.judge || self.judge_questions.is_some() || !self.judge_answers.is_empty()
    }

    /// The conflicts that a model finds, if a flag asks for them.
    pub fn findings(
        &self,
        workspace: &Workspace,
        gate: &Gate,
        world: &World,
        olders: &[Baseline],
    ) -> Result<Vec<Finding>> {
        if !self.is_wanted() {
            return Ok(Vec::new());
        }
        if Inquest::is_pointless(gate) {
            tell("nothing to ask, since the policy turns `conflict` off");
            return Ok(Vec::new());
        }
        let inquest = Inquest::new(gate, world, olders);
        workspace.verify()?;
        let questions = || inquest.questions(Tokens(self.judge_call_tokens));
        let answers = match &self.judge_questions {
            Some(dir) => return write_questions(dir, &questions()).map(|()| Vec::new()),
            None if self.judge => self.ask(workspace, &questions())?,
            None => self.judge_answers.iter().map(|file| Answer::from_file(file)).collect::<Result<_>>()?,
        };
        let verdicts = inquest.verdicts(&answers);
        verdicts.dropped.iter().take(MAX_DROPPED).for_each(|why| tell(&format!("dropped {why}")));
        let verified = count(verdicts.findings.len(), "verdict");
        tell(&format!("{verified} verified, {} dropped", verdicts.dropped.len()));
        Ok(verdicts.findings)
    }

    fn ask(&self, workspace: &Workspace, questions: &[Question]) -> Result<Vec<Answer>> {
        let timeout = Duration::from_secs(self.judge_timeout.into());
        let program = Program::new(workspace, self.judge_command.as_deref(), timeout)?;
        let questions: Vec<_> =
            questions.iter().map(|question| (question, program.cached(question))).collect();
        let open =
            questions.iter().filter(|(_, cached)| cached.is_none()).map(|(question, _)| question.tokens);
        let (calls, tokens) = (open.clone().count(), open.sum::<Tokens>());
        let plan = format!("{} with {tokens:#}", count(calls, "call"));
        ensure!(
            calls <= self.judge_max_calls && tokens.0 <= self.judge_max_tokens,
            "--judge would take {plan}, over the cap of {} and {:#}. Judge a change with --staged or --base, \
             or raise --judge-max-calls and --judge-max-tokens",
            count(self.judge_max_calls, "call"),
            Tokens(self.judge_max_tokens)
        );
        tell(&format!("{plan} to `{}`; {} cached", program.name(), count(questions.len() - calls, "answer")));
        let (progress, done) = (Progress::start("Asking the judge", Some(calls)), AtomicUsize::new(0));
        program.answer(questions, || match std::io::stderr().is_terminal() {
            true => progress.step(),
            false => tell(&format!("{} of {calls} answered", done.fetch_add(1, Ordering::Relaxed) + 1)),
        })
    }
}

fn write_questions(dir: &Path, questions: &[Question]) -> Result<()> {
    tell(&count(questions.len(), "question"));
    for (question, number) in questions.iter().zip(1..) {
        let file = dir.join(format!("question-{number}.txt"));
        write::replace(&file, question.prompt.as_bytes())
            .with_context(|| format!("cannot write {}", file.display()))?;
        let lines = count(question.prompt.lines().count(), "line");
        tell(&format!("wrote {} ({:#}, {lines})", file.display(), question.tokens));
    }
    Ok(())
}

fn tell(text: &str) {
    let _ = writeln!(anstream::stderr(), "judge: {}", ctxgate_report::plain(text));
}
