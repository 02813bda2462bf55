//! The arguments of `check --judge`.

use std::path::PathBuf;

use clap::Args;

#[derive(Args)]
#[command(next_help_heading = "Asking a model")]
pub struct Judge {
    /// Also ask a model for conflicts that no rule can see. This sends it the instructions
    #[arg(long, group = "judging")]
    pub judge: bool,
    /// Ask nobody, and write the questions to DIR, for an agent to answer
    #[arg(long, value_name = "DIR", group = "judging")]
    pub judge_questions: Option<PathBuf>,
    /// Verify the answers in these files, and report the verdicts that hold
    #[arg(long, value_name = "FILE", num_args = 1.., group = "judging")]
    pub judge_answers: Vec<PathBuf>,
    /// The program to ask, which gets the prompt on its input [default: claude -p, with no tools]
    #[arg(long, value_name = "COMMAND", env = "CTXGATE_JUDGE_COMMAND")]
    pub judge_command: Option<String>,
    /// How much one question may hold, unless a single context needs more
    #[arg(long, value_name = "N", default_value_t = 100_000)]
    pub judge_call_tokens: u64,
    /// Refuse to start if more calls are needed
    #[arg(long, value_name = "N", default_value_t = 25)]
    pub judge_max_calls: usize,
    /// Refuse to start if more tokens would be sent
    #[arg(long, value_name = "N", default_value_t = 500_000)]
    pub judge_max_tokens: u64,
    /// How long one call may take
    #[arg(long, value_name = "SECONDS", default_value_t = 600)]
    pub judge_timeout: u32,
}
