//! The arguments of `check --judge`.

use clap::Args;

#[derive(Args)]
#[command(next_help_heading = "Asking a model")]
pub struct Judge {
    /// Also ask a model for conflicts that no rule can see. This sends it the instructions
    #[arg(long)]
    pub judge: bool,
    /// The program to ask, which gets the prompt on its input [default: claude -p, with no tools]
    #[arg(long, value_name = "COMMAND", env = "CTXGATE_JUDGE_COMMAND")]
    pub judge_command: Option<String>,
    /// Refuse to start if more calls are needed
    #[arg(long, value_name = "N", default_value_t = 25)]
    pub judge_max_calls: usize,
    /// Refuse to start if more tokens would be sent
    #[arg(long, value_name = "N", default_value_t = 500_000)]
    pub judge_max_tokens: u64,
    /// How long one call may take
    #[arg(long, value_name = "SECONDS", default_value_t = 180)]
    pub judge_timeout: u32,
}
