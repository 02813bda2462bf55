//! Gives each command's `--help` its examples, and only those shared options that do something there.

use clap::{Arg, Command};
use ctxgate_report::{
    Format, Report,
    model::{Audit, Check, Explanation, Log, Manual, Message, Repairs, Scan, Slim, Tighten},
};

struct Page {
    command: &'static str,
    formats: fn() -> Vec<Format>,
    /// The ids of the shared options that apply, besides those for the formats.
    options: &'static [&'static str],
    /// Each command line with what it does.
    examples: &'static [(&'static str, &'static str)],
}

const REPORTS: &[&str] = &["dir", "config", "managed_dir", "jobs", "color", "all"];

const PAGES: &[Page] = &[
    Page {
        command: "scan",
        formats: Scan::formats,
        options: REPORTS,
        examples: &[
            ("scan", "every directory, costliest first"),
            ("scan --by-file --tasks", "the files that real work pays for"),
            ("scan --output html=map.html", "also draw a map"),
        ],
    },
    Page {
        command: "explain",
        formats: Explanation::formats,
        options: REPORTS,
        examples: &[
            ("explain apps/web", "a launch in that directory"),
            ("explain apps/web/Cart.tsx", "a launch at the root, and a read of that file"),
            ("explain .claude/rules/react.md", "where that rule loads, or why it never does"),
        ],
    },
    Page {
        command: "check",
        formats: Check::formats,
        options: REPORTS,
        examples: &[
            ("check", "what is wrong now"),
            ("check --staged", "what the next commit makes worse"),
            ("check --base origin/main", "what this branch makes worse"),
        ],
    },
    Page {
        command: "log",
        formats: Log::formats,
        options: REPORTS,
        examples: &[
            ("log -n 200", "the last 200 commits"),
            ("log --output html=history.html", "also draw a chart"),
        ],
    },
    Page {
        command: "audit",
        formats: Audit::formats,
        options: REPORTS,
        examples: &[("audit", "all worktrees"), ("audit --output html=worktrees.html", "also as a page")],
    },
    Page {
        command: "init",
        formats: Message::formats,
        options: &["dir", "managed_dir"],
        examples: &[("init", "set budgets that fit today, and excuse today's findings")],
    },
    Page {
        command: "hook",
        formats: Vec::new,
        options: &["dir"],
        examples: &[("hook install", "check each commit")],
    },
    Page {
        command: "install",
        formats: Message::formats,
        options: &["dir"],
        examples: &[("hook install", "check each commit")],
    },
    Page {
        command: "uninstall",
        formats: Message::formats,
        options: &["dir"],
        examples: &[("hook uninstall", "stop checking commits")],
    },
    Page {
        command: "agent",
        formats: Vec::new,
        options: &["config", "managed_dir", "jobs"],
        examples: &[("hook agent < event.json", "answer a PostToolUse or Stop event, and exit 0")],
    },
    Page {
        command: "fix",
        formats: Repairs::formats,
        options: &["dir", "config", "color", "all"],
        examples: &[("fix --dry-run", "see the diff"), ("fix --history", "also follow committed renames")],
    },
    Page {
        command: "slim",
        formats: Slim::formats,
        options: &["dir", "config", "color", "all"],
        examples: &[],
    },
    Page { command: "tighten", formats: Tighten::formats, options: &["dir", "color"], examples: &[] },
    Page {
        command: "checks",
        formats: Manual::formats,
        options: &[],
        examples: &[("checks", "list them"), ("checks dead-glob", "what that one reports, and the cure")],
    },
    Page {
        command: "completions",
        formats: Vec::new,
        options: &[],
        examples: &[("completions zsh > ~/.zfunc/_ctxgate", "install them for zsh")],
    },
];

const FIRST_STEPS: &[(&str, &str)] = &[
    ("scan", "what does every directory load?"),
    ("check", "what is wrong?"),
    ("slim", "what could leave the launch?"),
    ("init", "set budgets"),
    ("hook install", "check each commit"),
];

/// An option that a page leaves out is still accepted.
pub(super) fn add_pages(root: Command) -> Command {
    let shared: Vec<Arg> = root.get_arguments().filter(|arg| arg.is_global_set()).cloned().collect();
    root.after_help(examples(FIRST_STEPS)).mut_subcommands(|command| tailor(command, &shared))
}

fn tailor(command: Command, shared: &[Arg]) -> Command {
    let page = PAGES.iter().find(|page| page.command == command.get_name());
    let (formats, options) = page.map(|page| ((page.formats)(), page.options)).unwrap_or_default();
    let names: Vec<_> = formats.iter().map(|format| format.name()).collect();
    // A command's own copy of a shared option takes the place of the one that it would inherit.
    let own = |arg: &Arg| match (arg.get_id().as_str(), arg.clone().help_heading("General options")) {
        ("format", arg) => arg
            .hide(formats.is_empty())
            .hide_possible_values(true)
            .help(format!("What to print: {}", names.join(", "))),
        ("output", arg) => arg.hide(formats.iter().all(|it| matches!(it, Format::Human | Format::Json))),
        (id, arg) => arg.hide(!options.contains(&id)),
    };
    let command = command.args(shared.iter().map(own)).mut_subcommands(|inner| tailor(inner, shared));
    match page.filter(|page| !page.examples.is_empty()) {
        Some(page) => command.after_help(examples(page.examples)),
        None => command,
    }
}

fn examples(lines: &[(&str, &str)]) -> String {
    let width = lines.iter().map(|(line, _)| line.len()).max().unwrap_or_default();
    let lines = lines.iter().map(|(line, about)| format!("\n  ctxgate {line:width$}   {about}"));
    format!("Example:{}", lines.collect::<String>())
}
