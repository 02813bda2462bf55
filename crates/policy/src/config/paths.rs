//! A list of paths in the policy file, in `.gitignore` syntax.

use std::ops::Range;

use ctxgate_context::{AbsPath, ancestors};
use ignore::gitignore::{Gitignore, GitignoreBuilder};

#[derive(Default)]
pub struct Paths {
    pub written: Vec<String>,
    /// Where the list stands in the policy file.
    pub span: Range<usize>,
    matcher: Option<Gitignore>,
    has_root: bool,
}

impl Paths {
    pub fn new(written: Vec<String>) -> Result<Self, String> {
        let (mut builder, mut has_root) = (GitignoreBuilder::new("."), false);
        for pattern in written.iter().map(|pattern| pattern.trim()) {
            if pattern.is_empty() || pattern.starts_with('#') || pattern.split('/').any(|name| name == "..") {
                return Err(format!("the pattern `{pattern}` can match nothing"));
            }
            if pattern.split('\\').skip(1).any(|rest| rest.starts_with(char::is_alphanumeric)) {
                return Err(format!(
                    "the pattern `{pattern}` has a backslash between names. Write `/` on every platform"
                ));
            }
            has_root |= matches!(pattern, "/" | "." | "./" | "**" | "/**" | "*");
            let (bang, rest) = pattern.split_at(usize::from(pattern.starts_with('!')));
            let rest = rest.strip_prefix("./").map_or(rest.into(), |rest| format!("/{rest}"));
            // Whoever writes `apps/web/**` means that directory too, which `.gitignore` would leave out.
            let dir = rest.strip_suffix("/**").filter(|dir| !dir.is_empty());
            let dir = dir.map(|dir| format!("{}{dir}/", if dir.contains('/') { "" } else { "/" }));
            for line in dir.into_iter().chain([rest]) {
                builder.add_line(None, &format!("{bang}{line}")).map_err(|error| error.to_string())?;
            }
        }
        let matcher = builder.build().map_err(|error| error.to_string())?;
        Ok(Self { written, span: 0..0, matcher: Some(matcher), has_root })
    }

    pub(super) fn at(self, span: Range<usize>) -> Self {
        Self { span, ..self }
    }

    /// The pattern that matches one path from the root, whatever characters that has.
    pub fn literal(path: &str) -> String {
        let escape = |c: char| if "*?[]{}\\".contains(c) { format!("\\{c}") } else { c.to_string() };
        format!("/{}", path.chars().map(escape).collect::<String>())
    }

    pub fn everything() -> Self {
        Self { has_root: true, ..Self::default() }
    }

    /// What the patterns say about this very path. If nothing, what holds for its directory holds for it.
    pub fn verdict(&self, path: &str, is_dir: bool) -> Option<bool> {
        if matches!(path, "" | ".") {
            return Some(self.has_root);
        }
        let matched = self.matcher.as_ref()?.matched(path, is_dir);
        (!matched.is_none()).then_some(matched.is_ignore())
    }

    /// False only if every pattern starts with plain names that lead elsewhere.
    pub fn may_match_under(&self, dir: &str) -> bool {
        self.written.iter().map(|pattern| pattern.trim().trim_start_matches("./")).any(|pattern| {
            let is_anchored = pattern.trim_end_matches('/').contains('/');
            let plain = pattern
                .trim_start_matches('/')
                .split('/')
                .take_while(|name| !name.is_empty() && !name.contains(['*', '?', '[', '{', '\\', '!']));
            !is_anchored || plain.zip(dir.split('/')).all(|(wanted, name)| wanted == name)
        })
    }

    /// `path` is from the root, or absolute for a file outside the repository.
    pub fn contains(&self, path: &str, is_dir: bool) -> bool {
        let path = if AbsPath::is_absolute(path) { path.trim_start_matches('/') } else { path };
        self.verdict(path, is_dir).or_else(|| ancestors(path).find_map(|dir| self.verdict(dir, true)))
            == Some(true)
    }
}
