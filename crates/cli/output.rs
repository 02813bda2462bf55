//! Writes a report to the terminal and to the files of `--output`.

use std::io::{self, Write};

use ctxgate_report::Report;

use crate::prelude::*;

impl Global {
    fn formats(&self) -> impl Iterator<Item = Format> {
        self.output.iter().map(|(format, _)| *format).chain([self.format])
    }

    pub fn wants(&self, format: Format) -> bool {
        self.formats().any(|wanted| wanted == format)
    }

    /// Refuses, before any work is done, a format that the command does not have.
    pub fn require<R: Report>(&self, command: &str) -> Result<()> {
        let formats = R::formats();
        if let Some(format) = self.formats().find(|format| !formats.contains(format)) {
            let names: Vec<_> = formats.iter().map(|format| format.name()).collect();
            bail!("`{command}` has no {} format. It has {}", format.name(), names.join(", "));
        }
        Ok(())
    }

    pub fn emit(&self, report: &impl Report) -> Result<()> {
        for (format, file) in &self.output {
            let text = report.render(*format);
            let text =
                if *format == Format::Human { anstream::adapter::strip_str(&text).to_string() } else { text };
            write::output(file, text.as_bytes())
                .with_context(|| format!("cannot write {}", file.display()))?;
        }
        let text = report.render(self.format);
        if self.format == Format::Human {
            print(anstream::stdout().lock(), &text)
        } else {
            print(io::stdout().lock(), &text)
        }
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
