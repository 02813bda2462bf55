//! The text of the installed hooks, and how one calls the hook that was there before it.
//!
//! One script often serves as every hook, and acts on the name that it is called by. Moved aside, it would
//! silently do nothing. So a hook is moved only when its text shows that the move cannot matter: it is a
//! shell script that loads no other, and uses its path only in ways that a shell can be made to repeat.

use std::sync::LazyLock;

use regex::Regex;

pub const COMMAND: &str = "ctxgate check --staged --quiet";
const TEMPLATE: &str = include_str!("pre-commit.sh");
/// Starts a line of every hook that any release has written, so it must never change.
const MARKER: &str = "# ctxgate-hook:";
const PLAIN_CALL: &str = r#""$kept" "$@""#;

#[expect(clippy::unwrap_used, reason = "the tests compile every pattern")]
fn pattern(text: &str) -> Regex {
    Regex::new(text).unwrap()
}

static LOADS_MORE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?m)(^|[;&|(){`!]|\b(if|then|else|do|builtin|command)\s)\s*\\?(\.|source|eval)\s")
});
static OWN_PATH: LazyLock<Regex> = LazyLock::new(|| pattern(r"\$\{?0|BASH_SOURCE|BASH_ARGV0|\.sh\.file"));
/// Its directory, which a move leaves as it is.
static OWN_DIRECTORY: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#"dirname (-- )?"?\$(0|\{0\}|\{BASH_SOURCE(\[0\])?\})|\$\{(0|BASH_SOURCE(\[0\])?)%/\*\}"#)
});
/// Its name as mere text. Any other use might open the file, or run it again.
static OWN_NAME: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(basename (-- )?|case |print )"?\$(0|\{0\})|\$\{0##\*/\}|\$0[:.]"#));

pub fn is_ours(hook: &str) -> bool {
    hook.lines().take(3).any(|line| line.starts_with(MARKER))
}

/// The shell command by which the pre-commit hook runs the one that it displaced.
pub struct Call(String);

impl Call {
    fn plain() -> Self {
        Self(PLAIN_CALL.into())
    }

    /// The call under which `earlier` does what it did before, if its text proves that there is one.
    pub fn proven_for(earlier: &str) -> Option<Self> {
        let shell = shell_of(earlier)?;
        let code: Vec<_> = earlier.lines().filter(|line| !line.trim_start().starts_with('#')).collect();
        let code = OWN_DIRECTORY.replace_all(&code.join("\n"), "").into_owned();
        if LOADS_MORE.is_match(&code) || OWN_PATH.is_match(&OWN_NAME.replace_all(&code, "")) {
            return None;
        }
        let under_old_name = || Self(format!(r#"{shell} -c '. "$0.before-ctxgate"' "${{kept%.*}}" "$@""#));
        Some(if OWN_PATH.is_match(&code) { under_old_name() } else { Self::plain() })
    }

    /// The call that an installed hook makes.
    pub fn made_by(installed: &str) -> Self {
        let call = installed.lines().find_map(|line| line.trim().strip_suffix(" || exit"));
        call.map_or_else(Self::plain, |call| Self(call.into()))
    }
}

pub fn pre_commit(call: &Call) -> String {
    TEMPLATE.replace(PLAIN_CALL, &call.0)
}

/// The same check alone: git never ran the displaced hook for a clean merge.
pub fn pre_merge_commit() -> String {
    TEMPLATE.split_inclusive("\n\n").filter(|paragraph| !paragraph.contains(PLAIN_CALL)).collect()
}

/// The command that runs `hook`, quoted, if it is a POSIX shell. Git gives a text without `#!` to `sh`.
fn shell_of(hook: &str) -> Option<String> {
    let Some(command) = hook.lines().next().and_then(|line| line.strip_prefix("#!")) else {
        return (!hook.contains('\0')).then(|| "sh".into());
    };
    let words: Vec<_> = command.split_whitespace().collect();
    let is_shell = |word: &&str| matches!(word.rsplit('/').next(), Some("sh" | "bash" | "dash" | "ksh"));
    // A lone dash ends the options, and would make `-c` a file name.
    let arguments = words.iter().copied().filter(|word| !matches!(*word, "-" | "--"));
    words.iter().any(is_shell).then(|| shlex::try_join(arguments).ok())?
}
