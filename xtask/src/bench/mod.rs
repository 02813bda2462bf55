//! `cargo xtask bench`: what is measured, against what, and the ratio that each must keep.
//!
//! Every figure is a ratio to another program run in the same minute, so that the table means much
//! the same on any machine.

mod fixtures;
mod measure;

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use anyhow::{Result, ensure};

use self::fixtures::{Fixture, Kind, Staged};
use self::measure::Job;
use crate::project::{self, Binary};

const AGNIX_VERSION: &str = "0.59.3";
/// How much time and memory may grow from a tenth of the large repository to the whole.
const MAX_GROWTH: f64 = 12.0;
const MAX_MEGABYTES: f64 = 400.0;

#[derive(clap::Args)]
pub struct Args {
    /// Run only these rows [default: all]
    #[arg(value_parser = clap::builder::PossibleValuesParser::new(ROWS.iter().map(|row| row.name)))]
    rows: Vec<String>,
    /// How often each command is timed
    #[arg(long, default_value_t = 7, value_parser = clap::value_parser!(u16).range(1..))]
    runs: u16,
    /// Where generated repositories are kept [default: target/bench]
    #[arg(long, value_name = "DIR")]
    store: Option<PathBuf>,
    /// A clone with a real history, for the row log-real
    #[arg(long, value_name = "DIR")]
    real: Option<PathBuf>,
    /// Generate the rows' repositories and stop, to profile on them
    #[arg(long)]
    generate_only: bool,
    #[command(flatten)]
    binary: Binary,
}

#[derive(Clone, Copy)]
enum Work {
    Scan,
    Staged(Staged),
    Log,
    /// In the repository of `--real`.
    RealLog,
    Uncommitted,
    CheckOnDisk,
    Audit,
}

struct Row {
    name: &'static str,
    work: Work,
    against: Against,
}

enum Against {
    /// The other program that [`Work::rival`] names.
    Rival { required: f64, aim: Option<f64> },
    /// The same program in the dense repository. `limit` is not a goal, and only catches a slowdown.
    RivalInDense { limit: f64 },
    /// The same work in a repository a tenth of the size.
    Tenth,
    /// The same work with a tenth of the rules.
    FewerRules,
}

const fn rival(name: &'static str, work: Work, required: f64, aim: Option<f64>) -> Row {
    Row { name, work, against: Against::Rival { required, aim } }
}

const fn dense(name: &'static str, work: Work, limit: f64) -> Row {
    Row { name, work, against: Against::RivalInDense { limit } }
}

const fn scaling(name: &'static str, work: Work) -> Row {
    Row { name, work, against: Against::Tenth }
}

const ROWS: &[Row] = &[
    rival("scan", Work::Scan, 1.0, Some(0.5)),
    rival("staged-code", Work::Staged(Staged::CodeAdded), 0.6, Some(0.3)),
    rival("staged-import", Work::Staged(Staged::RootImportEdited), 2.5, Some(1.0)),
    rival("staged-file", Work::Staged(Staged::InstructionsAdded), 10.0, None),
    rival("log", Work::Log, 6.0, Some(2.0)),
    rival("log-real", Work::RealLog, 15.0, Some(5.0)),
    rival("uncommitted", Work::Uncommitted, 1.5, Some(1.0)),
    rival("check-on-disk", Work::CheckOnDisk, 0.1, Some(0.03)),
    rival("audit", Work::Audit, 1.0, None),
    dense("dense-scan", Work::Scan, 1.2),
    dense("dense-code", Work::Staged(Staged::CodeAdded), 0.9),
    dense("dense-import", Work::Staged(Staged::RootImportEdited), 4.0),
    dense("dense-log", Work::Log, 7.0),
    scaling("scale-scan", Work::Scan),
    scaling("scale-code", Work::Staged(Staged::CodeAdded)),
    scaling("scale-import", Work::Staged(Staged::RootImportEdited)),
    scaling("scale-log", Work::Log),
    Row { name: "scale-rules", work: Work::Scan, against: Against::FewerRules },
];

impl Work {
    fn repository(self) -> Kind {
        match self {
            Self::Scan | Self::Staged(_) | Self::Log => Kind::Large,
            Self::CheckOnDisk | Self::Uncommitted => Kind::OnDisk,
            // It lends only its home directory.
            Self::RealLog => Kind::Tenth,
            Self::Audit => Kind::Worktrees,
        }
    }

    fn ctxgate(self, binary: &Path, fixture: &Fixture) -> Job {
        let args = match self {
            Self::Scan => "scan --rev HEAD --format json",
            Self::Staged(_) => "check --staged",
            Self::Log => &format!("log HEAD~{}..HEAD", fixture.shape.commits),
            Self::RealLog => "log -n 300",
            Self::Uncommitted => "check --uncommitted",
            Self::CheckOnDisk => "check",
            Self::Audit => "audit",
        };
        self.job(binary, args, fixture)
    }

    fn rival(self, fixture: &Fixture) -> Job {
        let git = |args: &str| self.job(Path::new("git"), args, fixture);
        match self {
            Self::Scan => git("ls-tree -r HEAD"),
            Self::Staged(_) => git("diff --cached --name-only"),
            Self::Log => git(&format!("log --raw --no-renames -{}", fixture.shape.commits)),
            Self::RealLog => git("log --raw -300"),
            Self::Uncommitted => git("status"),
            Self::CheckOnDisk => self.job(Path::new("agnix"), ".", fixture),
            Self::Audit => Job { dirs: fixture.worktrees(), ..git("status") },
        }
    }

    fn job(self, program: &Path, args: &str, fixture: &Fixture) -> Job {
        Job {
            program: program.into(),
            args: args.split(' ').map(str::to_owned).collect(),
            dirs: vec![fixture.repo()],
            home: fixture.home(),
            index: if let Self::Staged(staged) = self { Some(fixture.index(staged)) } else { None },
        }
    }
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let store =
        std::path::absolute(args.store.clone().unwrap_or_else(|| project::root().join("target/bench")))?;
    let rows =
        ROWS.iter().filter(|row| args.rows.is_empty() || args.rows.iter().any(|name| name == row.name));
    // Everything is generated first, so that no row is timed while the disk catches up.
    let mut prepared = Vec::new();
    for row in rows {
        let (own, other) = match row.against {
            Against::Rival { .. } => (row.work.repository(), row.work.repository()),
            Against::RivalInDense { .. } => (Kind::Dense, Kind::Dense),
            Against::Tenth => (row.work.repository(), Kind::Tenth),
            Against::FewerRules => (Kind::ManyRules, Kind::Large),
        };
        prepared.push((row, Fixture::get(own, &store)?, Fixture::get(other, &store)?));
    }
    if args.generate_only {
        println!("{}", store.display());
        return Ok(ExitCode::SUCCESS);
    }

    let binary = args.binary.get()?;
    print_line(["row", "ctxgate", "other", "ratio", "required", "aim", "peak", "other is"], "");
    let mut all_hold = true;
    for (row, fixture, other) in prepared {
        if matches!(row.work, Work::CheckOnDisk)
            && let Err(reason) = find_agnix()
        {
            println!("{:<14} skipped: {reason}; `pip install agnix=={AGNIX_VERSION}`", row.name);
            continue;
        }
        if matches!(row.work, Work::RealLog) && args.real.is_none() {
            println!("{:<14} skipped: give it a clone with --real", row.name);
            continue;
        }
        all_hold &= row.measure(&binary, &fixture, &other, args)?;
    }
    Ok(if all_hold { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

impl Row {
    /// Prints the row, and says whether all that it requires holds.
    fn measure(&self, binary: &Path, fixture: &Fixture, other: &Fixture, args: &Args) -> Result<bool> {
        let mut ours = self.work.ctxgate(binary, fixture);
        let (mut theirs, required, aim) = match self.against {
            Against::Rival { required, aim } => (self.work.rival(other), required, aim),
            Against::RivalInDense { limit } => (self.work.rival(other), limit, None),
            Against::Tenth | Against::FewerRules => (self.work.ctxgate(binary, other), MAX_GROWTH, None),
        };
        if let (Work::RealLog, Some(real)) = (self.work, &args.real) {
            (ours.dirs, theirs.dirs) = (vec![real.clone()], vec![real.clone()]);
        }
        let times = measure::side_by_side([&ours, &theirs], args.runs)?;
        let ratio = times[0].div_duration_f64(times[1]);
        let peak = ours.peak_megabytes()?;

        let mut missed = Vec::new();
        if ratio > required {
            missed.push("time".to_owned());
        }
        let (memory, description) = match self.against {
            Against::Rival { .. } | Against::RivalInDense { .. } => {
                if self.work.repository() == Kind::Large && peak.is_some_and(|peak| peak > MAX_MEGABYTES) {
                    missed.push(format!("memory over {MAX_MEGABYTES} MB"));
                }
                let each = if theirs.dirs.len() > 1 { " in each worktree" } else { "" };
                let command = format!("{} {}{each}", theirs.program.display(), theirs.args.join(" "));
                (peak.map(|peak| format!("{peak:.0} MB")), command)
            }
            Against::Tenth | Against::FewerRules => {
                let of = if matches!(self.against, Against::Tenth) { "size" } else { "rules" };
                let growth = peak.zip(theirs.peak_megabytes()?).map(|(whole, tenth)| whole / tenth);
                if growth.is_some_and(|growth| growth > MAX_GROWTH) {
                    missed.push("memory".to_owned());
                }
                (growth.map(|growth| format!("x {growth:.1}")), format!("ctxgate at a tenth of the {of}"))
            }
        };

        let [ours, theirs] = times.map(|time| format!("{:.0} ms", time.as_secs_f64() * 1e3));
        let aim = aim.map_or_else(|| "-".to_owned(), |aim| aim.to_string());
        let memory = memory.unwrap_or_else(|| "unknown".to_owned());
        let verdict =
            if missed.is_empty() { String::new() } else { format!("  MISSED: {}", missed.join(", ")) };
        let (ratio, required) = (format!("{ratio:.2}"), required.to_string());
        print_line([self.name, &ours, &theirs, &ratio, &required, &aim, &memory, &description], &verdict);
        Ok(missed.is_empty())
    }
}

fn print_line([name, ours, theirs, ratio, required, aim, peak, other]: [&str; 8], verdict: &str) {
    println!(
        "{name:<14} {ours:>9} {theirs:>9} {ratio:>6} {required:>8} {aim:>4} {peak:>8}  {other}{verdict}"
    );
}

/// The required ratio was set against one release, so no other will do.
fn find_agnix() -> Result<()> {
    let version = project::stdout(Command::new("agnix").arg("--version"))?;
    ensure!(version.split_whitespace().any(|word| word == AGNIX_VERSION), "found {}", version.trim());
    Ok(())
}
