//! The policy file as it is written. The doc comments here are the JSON Schema's descriptions.

use std::collections::BTreeMap;

use ctxgate_context::{AgentsMode, Document, Tokens};
use ctxgate_statements::Extensions;

use schemars::{JsonSchema, Schema, json_schema};
use serde::Deserialize;
use toml::Spanned;

use super::{
    Allow, Override, Paths, Policy, Requirement,
    limits::SomeLimits,
    mistake::{Mistake, mistake},
};
use crate::{CheckInfo, Level, Secrets};

/// Every check there is, by which the ids in a policy are validated.
type Checks<'a> = &'a [&'static CheckInfo];

/// The policy of ctxgate, in `ctxgate.toml` at the repository's root.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
#[schemars(title = "ctxgate.toml")]
struct File {
    /// The oldest ctxgate that understands this file.
    #[expect(dead_code, reason = "it is read on its own, before any other key")]
    min_version: Option<String>,
    /// The checkout's usual folder name. Excludes match as if the repository were at `/<name>`.
    #[schemars(with = "Option<String>")]
    name: Option<Spanned<String>>,
    /// When the team's clients read AGENTS.md.
    agents_md: Option<AgentsMode>,
    /// The context window of the team's model, in tokens, which decides the room for skills. 1000000 unless set.
    #[schemars(with = "Option<std::num::NonZeroU64>")]
    context_window: Option<Spanned<u64>>,
    /// Paths that get no findings, in .gitignore syntax. What loads elsewhere from them still counts.
    #[schemars(with = "Option<Vec<String>>")]
    ignore: Option<Spanned<Vec<String>>>,
    budget: Option<Budget>,
    /// The level of each check.
    #[serde(default)]
    #[schemars(with = "BTreeMap<String, Level>")]
    checks: BTreeMap<Spanned<String>, Level>,
    /// Files that must be loaded when certain files are read.
    #[serde(default)]
    require: Vec<Demand>,
    /// Files that must not be loaded when certain files are read.
    #[serde(default)]
    forbid: Vec<Demand>,
    /// Exceptions.
    #[serde(default)]
    allow: Vec<Exception>,
    #[schemars(with = "Option<Extensions>")]
    conflict: Option<Spanned<Extensions>>,
}

/// Serde cannot both flatten a struct and refuse unknown keys, so each table spells the limits out.
macro_rules! with_limits {
    ($(#[$doc:meta])* struct $name:ident { $($own:tt)* }) => {
        $(#[$doc])*
        #[derive(Deserialize, JsonSchema)]
        #[serde(deny_unknown_fields, rename_all = "kebab-case")]
        struct $name {
            /// Tokens that may load at launch. 15000 unless set.
            launch: Option<Tokens>,
            /// Tokens that may be loaded after a launch at the root and one read. 25000 unless set.
            read: Option<Tokens>,
            /// Tokens that the listings of skills and subagents may take at launch. No limit unless set.
            listing: Option<Tokens>,
            /// Tokens that one change may add to a context without a warning. 1000 unless set.
            growth: Option<Tokens>,
            /// Growth that is only noted where a context is already over its budget. 25 unless set.
            tolerance: Option<Tokens>,
            /// Lines in one instruction file. 200 unless set.
            file_lines: Option<u64>,
            $($own)*
        }

        impl $name {
            fn limits(&self) -> SomeLimits {
                let Self { launch, read, listing, growth, tolerance, file_lines, .. } = *self;
                SomeLimits { launch, read, listing, growth, tolerance, file_lines }
            }
        }
    };
}

with_limits! {
    /// Limits for every directory.
    struct Budget {
        /// Other limits for some directories and those under them. For each limit the last match wins.
        #[serde(default, rename = "override")]
        overrides: Vec<BudgetOverride>,
    }
}

with_limits! {
    struct BudgetOverride {
        /// In .gitignore syntax.
        #[schemars(with = "Vec<String>")]
        paths: Spanned<Vec<String>>,
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Demand {
    /// The files whose reads this is about, in .gitignore syntax.
    #[schemars(with = "Vec<String>")]
    paths: Spanned<Vec<String>>,
    /// The instruction file, from the repository's root.
    #[schemars(with = "String")]
    file: Spanned<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Exception {
    /// The check whose findings are allowed.
    #[schemars(with = "String")]
    check: Spanned<String>,
    /// Where, in .gitignore syntax. Everywhere unless set.
    #[schemars(with = "Option<Vec<String>>")]
    paths: Option<Spanned<Vec<String>>>,
    /// Only the findings with these fingerprints, as `--format json` shows them.
    #[serde(default)]
    fingerprints: Vec<String>,
    /// Why.
    #[schemars(with = "String")]
    reason: Spanned<String>,
    /// The last day on which it holds, such as 2027-03-31.
    #[schemars(with = "Option<String>")]
    until: Option<Spanned<toml::Value>>,
}

#[derive(Debug, thiserror::Error)]
#[error("{path}:{line}: {message}")]
pub struct PolicyError {
    pub path: String,
    pub line: usize,
    pub message: String,
}

const MAX_BYTES: usize = 256 * 1024;

impl Policy {
    pub fn parse(path: &str, source: &str, checks: Checks) -> Result<Self, PolicyError> {
        Self::read(path, source, checks).map_err(|(span, message)| PolicyError {
            path: path.into(),
            line: source.as_bytes()[..span.start.min(source.len())].split(|&byte| byte == b'\n').count(),
            message: Secrets::mask(&message),
        })
    }

    pub fn json_schema(checks: Checks) -> Schema {
        let mut schema =
            schemars::generate::SchemaSettings::draft07().into_generator().into_root_schema_for::<File>();
        let ids: Vec<&str> = checks.iter().map(|check| check.id).collect();
        let level = json_schema!({ "$ref": "#/definitions/Level" });
        let levels: BTreeMap<_, _> = ids.iter().map(|id| (id, &level)).collect();
        let additions = [
            ("/properties/checks", json_schema!({ "properties": levels, "additionalProperties": false })),
            ("/definitions/Exception/properties/check", json_schema!({ "enum": ids })),
        ];
        for (pointer, addition) in additions {
            if let Some(place) = schema.pointer_mut(pointer).and_then(|place| place.as_object_mut()) {
                place.extend(addition.as_object().cloned().unwrap_or_default());
            }
        }
        schema
    }

    fn read(path: &str, source: &str, checks: Checks) -> Result<Self, Mistake> {
        if source.contains('\0') {
            return Err((0..0, "the file is not UTF-8, and looks like UTF-16. Save it as UTF-8".into()));
        }
        if source.len() > MAX_BYTES {
            return Err((0..0, "the file is larger than 256 KiB".into()));
        }
        check_version(source)?;
        let file: File = toml::from_str(source).map_err(|error| mistake(source, &error))?;
        let mut policy = Self {
            path: path.into(),
            document: Document::plain(source.into()).into(),
            has_file: true,
            checks: checks.into(),
            ..Self::default()
        };
        if let Some(name) = file.name {
            policy.name = name.get_ref().trim().into();
            if !Self::is_folder_name(&policy.name) {
                return Err((name.span(), "`name` must be the name of one folder".into()));
            }
        }
        if let Some(window) = file.context_window {
            policy.context_window = *window.get_ref();
            if policy.context_window < 10_000 {
                let message = "`context-window` is in tokens, such as 200000 or 1000000";
                return Err((window.span(), message.into()));
            }
        }
        policy.agents_md = file.agents_md.unwrap_or_default();
        if let Some(ignore) = file.ignore.filter(|ignore| !ignore.get_ref().is_empty()) {
            policy.ignore = paths(ignore)?;
        }
        if let Some(budget) = file.budget {
            policy.limits = budget.limits().over(policy.limits);
            for one in budget.overrides {
                policy.overrides.push(Override { limits: one.limits(), paths: paths(one.paths)? });
            }
        }
        for (id, level) in &file.checks {
            policy.levels.insert(check(id, checks)?.id, *level);
        }
        policy.require = file.require.into_iter().map(requirement).collect::<Result<_, _>>()?;
        policy.forbid = file.forbid.into_iter().map(requirement).collect::<Result<_, _>>()?;
        policy.allow = file.allow.into_iter().map(|one| allow(one, checks)).collect::<Result<_, _>>()?;
        if let Some(conflict) = file.conflict {
            conflict.get_ref().validate().map_err(|message| (conflict.span(), message))?;
            policy.conflict = conflict.into_inner();
        }
        Ok(policy)
    }
}

fn check_version(source: &str) -> Result<(), Mistake> {
    #[derive(Deserialize)]
    struct Head {
        #[serde(rename = "min-version")]
        version: Option<Spanned<String>>,
    }
    const OWN: &str = env!("CARGO_PKG_VERSION");
    let head: Head = toml::from_str(source).map_err(|error| mistake(source, &error))?;
    let Some(version) = head.version else { return Ok(()) };
    let written = version.get_ref().trim();
    let needed = semver::Comparator::parse(&format!(">={written}"));
    let needed =
        needed.map_err(|_| (version.span(), format!("`{written}` is not a version such as {OWN}")))?;
    if semver::Version::parse(OWN).is_ok_and(|own| needed.matches(&own)) {
        return Ok(());
    }
    let message =
        format!("`min-version` asks for ctxgate {written} or later, and this is {OWN}. Upgrade ctxgate");
    Err((version.span(), message))
}

fn paths(written: Spanned<Vec<String>>) -> Result<Paths, Mistake> {
    let span = written.span();
    if written.get_ref().is_empty() {
        return Err((span, "`paths` is empty, so this entry would apply nowhere".into()));
    }
    Paths::new(written.into_inner()).map(|paths| paths.at(span.clone())).map_err(|message| (span, message))
}

fn check(id: &Spanned<String>, checks: Checks) -> Result<&'static CheckInfo, Mistake> {
    CheckInfo::find(checks, id.get_ref()).map_err(|message| (id.span(), message))
}

fn requirement(demand: Demand) -> Result<Requirement, Mistake> {
    let span = demand.file.span();
    let file = ctxgate_context::join("", demand.file.get_ref().trim())
        .filter(|file| !file.is_empty() && !file.contains(['\\', '*']));
    let file = file.ok_or_else(|| {
        (span.clone(), "`file` must be one file's path from the root, with `/` between names".into())
    })?;
    Ok(Requirement { paths: paths(demand.paths)?, file, span })
}

fn allow(exception: Exception, checks: Checks) -> Result<Allow, Mistake> {
    if exception.reason.get_ref().trim().is_empty() {
        return Err((exception.reason.span(), "an exception needs a `reason`".into()));
    }
    let date = |until: Spanned<toml::Value>| {
        let value = until.get_ref();
        let date = value.as_datetime().and_then(|time| time.date).map(|date| date.to_string());
        let text = date.or(value.as_str().map(String::from)).unwrap_or_else(|| value.to_string());
        text.trim().parse().map_err(|_| (until.span(), "`until` must be a date such as 2027-03-31".into()))
    };
    Ok(Allow {
        check: check(&exception.check, checks)?.id,
        paths: exception.paths.map(paths).transpose()?.unwrap_or_else(Paths::everything),
        fingerprints: exception.fingerprints,
        reason: exception.reason.into_inner(),
        until: exception.until.map(date).transpose()?,
        span: exception.check.span(),
    })
}
