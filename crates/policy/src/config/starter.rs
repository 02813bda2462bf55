//! The policy that `ctxgate init` writes: one that the repository passes as it is.

use std::{collections::BTreeMap, fmt::Write};

use ctxgate_context::{Tokens, World};

use super::{limits::Limits, paths::Paths};
use crate::{Finding, Level};

/// Room for some dozens of skills, so that a repository with few or none can add them.
const LEAST_LISTING: Tokens = Tokens(3000);

/// A tenth more than `cost`, rounded up to a thousand, and never less than the default.
fn with_headroom(cost: Tokens, default: Tokens) -> u64 {
    (cost.0 + cost.0 / 10).next_multiple_of(1000).max(default.0)
}

/// `findings` are those of a plain check under the default policy, with `name` as its name.
pub fn starter(world: &World, name: &str, findings: &[Finding]) -> String {
    let (costs, defaults) = (world.costs(), Limits::default());
    let areas = || world.atlas().groups().iter().map(|group| &group.first);
    let launch = areas().map(|area| costs.of(&area.launch)).max().unwrap_or_default();
    let read = areas().map(|area| costs.of(area.costliest_read(costs).0)).max().unwrap_or_default();
    let listing = world.listing_costs().max();
    let mut text = format!(
        "# What Claude Code may load in this repository. `ctxgate checks` lists the checks.\n\
         min-version = \"{version}\"\n\
         name = {name}  # the checkout's usual folder name, for claudeMdExcludes\n\
         # ignore = [\"**/fixtures/**\"]  # no findings here\n\
         \n\
         [budget]  # in tokens, for each directory\n\
         launch = {}  # at `ctxgate init`, the costliest launch had {launch}\n\
         read = {}  # the costliest read had {read}\n\
         listing = {}  # skills and subagents at launch had {listing}\n\
         growth = {}  # one change may add this much without a warning\n\
         \n\
         [checks]  # \"error\", \"warning\", \"note\" or \"off\"\n\
         # stale-path = \"off\"\n",
        with_headroom(launch, defaults.launch),
        with_headroom(read, defaults.read),
        with_headroom(listing, LEAST_LISTING),
        defaults.growth.0,
        version = env!("CARGO_PKG_VERSION"),
        name = toml::Value::from(name),
    );
    // A credential is never excused, and the budgets above already leave room.
    let errors = findings.iter().filter(|finding| {
        finding.level == Level::Error && !finding.info.is_about_leak && !finding.info.is_about_cost
    });
    let mut by_file: BTreeMap<(&str, &str), Vec<&str>> = BTreeMap::new();
    for finding in errors {
        by_file.entry((finding.check, &finding.spot.path)).or_default().push(&finding.fingerprint);
    }
    if !by_file.is_empty() {
        text += "\n# Errors that were already here. Mend each, then delete its entry.";
    }
    for ((check, path), fingerprints) in by_file {
        let (path, fingerprints) = (toml::Value::from(Paths::literal(path)), toml::Value::from(fingerprints));
        let _ = write!(
            text,
            "\n[[allow]]\ncheck = \"{check}\"\npaths = [{path}]\nfingerprints = {fingerprints}\n\
             reason = \"Here before ctxgate was set up\"\n"
        );
    }
    text
}
