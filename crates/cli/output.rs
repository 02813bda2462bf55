//! Writes a report to the terminal and to the files of `--output`.

use std::io::{self, Write};

use anyhow::{Context, Result, bail};
use ctxgate_report::{Format, Report};
use ctxgate_source::write;

use crate::args::Global;

impl Global {
    fn formats(&self) -> impl Iterator<Item = Format> {
        self.output.iter().map(|(format, _)| *format).chain([self.format])
    }

    pub fn wants(&self, format: Format) -> bool {
        self.formats().any(|wanted| wanted == format)
    }

    /// Refuses, before any work is done, a format that the command does not have.
    pub fn require(&self, command: &str, formats: &[Format]) -> Result<()> {
        if let Some(format) = self.formats().find(|format| !formats.contains(format)) {
            let names: Vec<_> = formats.iter().map(|format| format.name()).collect();
            bail!("`{command}` has no {} format. It has {}", format.name(), names.join(", "));
        }
        Ok(())
    }

    pub fn emit(&self, report: &impl Report) -> Result<()> {
        self.emit_with(|format| report.render(format))
    }

    pub fn emit_with(&self, render: impl Fn(Format) -> String) -> Result<()> {
        for (format, file) in &self.output {
            let text = render(*format);
            let text =
                if *format == Format::Human { anstream::adapter::strip_str(&text).to_string() } else { text };
            write::output(file, text.as_bytes())
                .with_context(|| format!("cannot write {}", file.display()))?;
        }
        let text = render(self.format);
        if self.format == Format::Human {
            print(anstream::stdout().lock(), &text)
        } else {
            print(io::stdout().lock(), &text)
        }
    }

    /// For a command whose whole answer is a few sentences.
    pub fn say(&self, text: &str) -> Result<()> {
        self.emit_with(|format| match format {
            Format::Json => ctxgate_report::json(&serde_json::json!({ "message": text.trim_end() })),
            _ => ctxgate_report::plain_lines(text.trim_end()) + "\n",
        })
    }
}

/// A reader that stops early, such as `head`, is no failure.
pub fn print(mut to: impl Write, text: &str) -> Result<()> {
    match to.write_all(text.as_bytes()).and_then(|()| to.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(error).context("cannot write the report")
        }
        _ => Ok(()),
    }
}
