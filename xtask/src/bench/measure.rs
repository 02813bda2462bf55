//! Wall time and peak memory of whole commands.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use ctxgate_testkit::process::hermetic;

const TIME: &str = "/usr/bin/time";

/// One command, run in each of `dirs` in turn.
pub struct Job {
    pub program: OsString,
    pub args: Vec<String>,
    pub dirs: Vec<PathBuf>,
    pub home: PathBuf,
    pub index: Option<PathBuf>,
}

impl Job {
    fn time(&self) -> Result<Duration> {
        let start = Instant::now();
        for dir in &self.dirs {
            self.run(hermetic(&self.program, dir, &self.home))?;
        }
        Ok(start.elapsed())
    }

    /// The most resident memory of any run, in megabytes, if this machine can tell.
    ///
    /// It takes a small program in between, because a child's figure starts at its parent's.
    pub fn peak_megabytes(&self) -> Result<Option<f64>> {
        if !Path::new(TIME).exists() {
            return Ok(None);
        }
        let (flag, unit) = if cfg!(target_os = "linux") { ("-v", 1024.0) } else { ("-l", 1.0) };
        let mut peak = 0.0;
        for dir in &self.dirs {
            let mut command = hermetic(TIME, dir, &self.home);
            command.arg(flag).arg(&self.program);
            let size = resident_size(&self.run(command)?).context("`time` reported no resident size")?;
            peak = f64::max(peak, size * unit / 1e6);
        }
        Ok(Some(peak))
    }

    /// Returns the standard error.
    fn run(&self, mut command: Command) -> Result<String> {
        let name = self.program.to_string_lossy();
        command.args(&self.args).envs(self.index.iter().map(|index| ("GIT_INDEX_FILE", index)));
        let output = command.stdout(Stdio::null()).output().with_context(|| format!("cannot run {name}"))?;
        let stderr = String::from_utf8_lossy(&output.stderr).into_owned();
        // A linter exits with 1 when it has done the work and found something.
        let finished = matches!(output.status.code(), Some(0 | 1));
        ensure!(finished, "{name} {} failed ({}):\n{stderr}", self.args.join(" "), output.status);
        Ok(stderr)
    }
}

/// The median time of each job. They take turns, so that a busy moment slows both.
pub fn side_by_side(jobs: [&Job; 2], runs: u16) -> Result<[Duration; 2]> {
    // Untimed: this fills the page cache and the hook's own, and lets `git status` refresh its index.
    for job in jobs {
        job.time()?;
    }
    let mut samples = [Vec::new(), Vec::new()];
    for _ in 0..runs {
        for (job, samples) in jobs.iter().zip(&mut samples) {
            samples.push(job.time()?);
        }
    }
    Ok(samples.map(median))
}

fn median(mut samples: Vec<Duration>) -> Duration {
    samples.sort();
    (samples[(samples.len() - 1) / 2] + samples[samples.len() / 2]) / 2
}

/// GNU `time` puts the number after the label, and BSD's before it.
fn resident_size(report: &str) -> Option<f64> {
    let line = report.lines().rfind(|line| line.contains("aximum resident set size"))?;
    line.split_whitespace().find_map(|word| word.parse().ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_median_ignores_an_outlier() {
        let of = |millis: &[u64]| median(millis.iter().copied().map(Duration::from_millis).collect());
        assert_eq!(of(&[900, 10, 12]), Duration::from_millis(12));
        assert_eq!(of(&[900, 10, 12, 14]), Duration::from_millis(13));
    }

    #[test]
    fn both_kinds_of_time_are_understood() {
        let gnu = "\tMaximum resident set size (kbytes): 2048\n\tAverage resident set size (kbytes): 0\n";
        assert_eq!(resident_size(gnu), Some(2048.0));
        assert_eq!(resident_size("  0.01 real\n  1310720  maximum resident set size\n"), Some(1_310_720.0));
    }
}
