//! A `claudeMdExcludes` pattern, which the client matches against absolute paths with picomatch.
//!
//! globset has no groups or extglobs, so the pattern becomes a regular expression, as it does in picomatch.

use std::sync::{
    Arc, OnceLock,
    atomic::{AtomicUsize, Ordering::Relaxed},
};

use fancy_regex::{Regex, RegexBuilder};

use crate::{AbsPath, faults::Faults, limits};

/// Counts the work of all excludes and `Read` rules of one snapshot, and stops them at the limit.
#[derive(Clone, Debug, Default)]
pub(crate) struct Meter(Arc<(AtomicUsize, Faults)>);

impl Meter {
    pub fn new(faults: Faults) -> Self {
        Self(Arc::new((AtomicUsize::new(0), faults)))
    }

    /// Starts again, for the next snapshot with the same settings.
    pub fn reset(&self) {
        self.0.0.store(0, Relaxed);
    }

    pub fn allows(&self, work: usize) -> bool {
        let (used, faults) = &*self.0;
        let before = used.fetch_add(work, Relaxed);
        if (before..before + work).contains(&limits::EXCLUDE_WORK) {
            faults.past_limit(limits::EXCLUDE_WORK, "steps of matching excludes and `Read` rules");
        }
        before < limits::EXCLUDE_WORK
    }
}

#[derive(Debug)]
pub struct Exclude {
    meter: Meter,
    pub written: String,
    /// The pattern and, if that differs, the same with links in its leading directories resolved.
    forms: Vec<String>,
    negated: bool,
    compiled: OnceLock<Vec<Regex>>,
}

impl Exclude {
    pub fn new(written: &str) -> Self {
        let slashed = written.replace('\\', "/");
        let bangs = slashed.len() - slashed.trim_start_matches('!').len();
        let bangs = bangs - usize::from(bangs > 0 && slashed[bangs..].starts_with('('));
        let pattern = slashed[bangs..].trim_start_matches("./").to_owned();
        Self {
            meter: Meter::default(),
            written: written.into(),
            forms: vec![pattern],
            negated: bangs % 2 == 1,
            compiled: OnceLock::new(),
        }
    }

    /// As it works in one snapshot, whose links its leading directories may lead through. `real_dir`
    /// gives where a directory really is.
    pub(crate) fn within(mut self, real_dir: impl Fn(&AbsPath) -> Option<AbsPath>, meter: &Meter) -> Self {
        self.meter = meter.clone();
        let pattern = &self.forms[0];
        let literal =
            pattern[..pattern.find(['*', '?', '{', '[']).unwrap_or(pattern.len())].trim_end_matches('/');
        if let Some((dir, _)) = literal.rsplit_once('/').filter(|_| AbsPath::is_absolute(pattern))
            && let Some(real) = real_dir(&AbsPath::new(dir))
            && *real != *dir
        {
            self.forms.push([&*real, &pattern[dir.len()..]].concat());
        }
        self
    }

    pub fn is_negated(&self) -> bool {
        self.negated
    }

    /// The pattern with `/` between names, and without a leading `!` or `./`.
    pub fn pattern(&self) -> &str {
        &self.forms[0]
    }

    pub fn matches(&self, path: &str) -> bool {
        let compile = |form: &String| {
            self.meter.allows(2000 + form.len() * 20).then_some(())?;
            RegexBuilder::new(&translate(form))
                .backtrack_limit(10_000)
                .delegate_size_limit(1 << 18)
                .build()
                .ok()
        };
        let by_regex = || {
            let compiled = self.compiled.get_or_init(|| self.forms.iter().filter_map(compile).collect());
            let work = if self.pattern().contains("!(") { 200 } else { 1 };
            self.meter.allows(work) && compiled.iter().any(|regex| regex.is_match(path).unwrap_or(false))
        };
        self.negated
            != (self.forms.iter().any(|form| form == path)
                || path.ends_with(self.literal_end()) && by_regex())
    }

    /// What every match ends with. Checking it first spares compiling most patterns.
    fn literal_end(&self) -> &str {
        let pattern = self.pattern();
        pattern[pattern.trim_end_matches(|c| !"*?{}[]()|".contains(c)).len()..].trim_start_matches('/')
    }
}

fn translate(pattern: &str) -> String {
    let mut regex = String::from("^(?s:");
    // What closes each open group, and the character that separates its alternatives.
    let mut open: Vec<(&str, char)> = Vec::new();
    let mut rest = pattern;
    while let Some(c) = rest.chars().next() {
        let before = &pattern[..pattern.len() - rest.len()];
        let starts_name = before.is_empty() || before.ends_with(['/', '{', ',', '(', '|']);
        let after = &rest[c.len_utf8()..];
        let separator = open.last().map(|(_, separator)| *separator);
        let ends_here =
            |text: &str| text.is_empty() || separator.is_some() && text.starts_with([',', '}', '|', ')']);
        let mut used = c.len_utf8();
        match c {
            '/' if after.strip_prefix("**").is_some_and(ends_here) => {
                regex += "(?:/.*)?";
                used = 3;
            }
            '*' if starts_name && after.starts_with("*/") => {
                regex += "(?:.*/)?";
                used = 3;
            }
            '*' if starts_name && after.strip_prefix('*').is_some_and(ends_here) => {
                regex += ".*";
                used = 2;
            }
            '@' | '?' | '*' | '+' | '!' if after.starts_with('(') && after.contains(')') => {
                let is_last = after.find(')') == Some(after.len() - 1);
                let close = match c {
                    '!' if is_last => ")$)[^/]*",
                    '!' => "))[^/]*",
                    '?' => ")?",
                    '*' => ")*",
                    '+' => ")+",
                    _ => ")",
                };
                regex += if c == '!' { "(?!(?:" } else { "(?:" };
                open.push((close, '|'));
                used = 2;
            }
            '(' if after.contains(')') => {
                regex += "(?:";
                open.push((")", '|'));
            }
            '{' if let Some((inside, _)) = after.split_once('}') => match inside.split_once("..") {
                _ if inside.contains(',') => {
                    regex += "(?:";
                    open.push((")", ','));
                }
                Some((low, high)) => {
                    regex += &format!("[{}-{}]", fancy_regex::escape(low), fancy_regex::escape(high));
                    used = inside.len() + 2;
                }
                None => regex += r"\{",
            },
            ')' if separator == Some('|') => regex.extend(open.pop().map(|(close, _)| close)),
            '}' if separator == Some(',') => regex.extend(open.pop().map(|(close, _)| close)),
            _ if separator == Some(c) => regex.push('|'),
            '[' if let Some(end) = class_end(after) => {
                let inside = &after[..end];
                let class = if inside.starts_with('^') {
                    format!("[[{inside}]&&[^/]]")
                } else {
                    format!("[{inside}]")
                };
                regex += &format!("(?:{}|{class})", fancy_regex::escape(&rest[..end + 2]));
                used = end + 2;
            }
            '*' => regex += "[^/]*",
            '?' => regex += "[^/]",
            _ => regex += &fancy_regex::escape(&rest[..used]),
        }
        rest = &rest[used..];
    }
    regex + ")$"
}

/// Where the class that `text` is the inside of ends, past POSIX classes such as `[:digit:]`.
fn class_end(text: &str) -> Option<usize> {
    text.match_indices(']').map(|(at, _)| at).find(|&at| at > 0 && !text[..at].ends_with(':'))
}
