//! How much input a run accepts. Each limit is far above what real repositories have, and low enough that
//! a hostile pull request is refused within seconds.

/// The client skips a larger instruction file, so nothing larger is ever read.
pub const FILE_BYTES: u64 = 4 * 1024 * 1024;
/// Files and directories in one snapshot.
pub const ENTRIES: usize = 5_000_000;
/// Directories in one snapshot.
pub const DIRECTORIES: usize = 500_000;
/// Directories inside one another.
pub const DEPTH: usize = 256;
/// Bytes of all paths in one snapshot.
pub const NAME_BYTES: usize = 400 * 1024 * 1024;
/// Instruction files, rules reached through links, and imports in one snapshot.
pub const REFERENCES: usize = 200_000;
/// Bytes of instruction files in one snapshot.
pub const INSTRUCTION_BYTES: usize = 256 * 1024 * 1024;
/// `paths` patterns in one snapshot, after braces are expanded.
pub const PATTERNS: usize = 20_000;
/// Excludes, after braces are expanded, or `Read` rules in one settings file.
pub const SETTINGS_PATTERNS: usize = 1_000;
/// Files in all distinct contexts of one snapshot together.
pub const LOADS: usize = 10_000_000;
/// Skills, commands and subagents in the listings of all distinct launches of one snapshot together.
pub const LISTED: usize = 1_000_000;
/// Steps of matching names against `paths` patterns in one snapshot.
pub const MATCHES: usize = 1_000_000_000;
/// Bytes of a settings file, or of frontmatter with `paths`.
pub const SETTINGS_BYTES: usize = 1024 * 1024;
/// Bytes of all settings files in one snapshot.
pub const ALL_SETTINGS_BYTES: usize = 8 * 1024 * 1024;
/// Matches of a path against an exclude or a `Read` rule in one snapshot. Compiling one, or an extglob that negates, counts as many.
pub const EXCLUDE_WORK: usize = 20_000_000;
/// Lines of the `.gitignore` files that checks look into.
pub const IGNORE_LINES: usize = 100_000;
/// Findings of one check.
pub const FINDINGS: usize = 100_000;
/// Links followed for one path, as on Linux.
pub const LINK_HOPS: usize = 40;
