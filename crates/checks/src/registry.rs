//! Every check, in the order in which findings of one level are reported.

use std::sync::LazyLock;

use ctxgate_policy::CheckInfo;

use crate::check::Check;

/// An exception check has to come after the others, whose findings it is given.
pub static ALL: &[Check] = &[
    Check::State(&crate::budget::Budget),
    Check::Change(&crate::growth::Growth),
    Check::State(&crate::long_file::LongFile),
    Check::State(&crate::broken_import::BrokenImport),
    Check::State(&crate::broken_link::BrokenLink),
    Check::State(&crate::unscoped_rule::UnscopedRule),
    Check::State(&crate::dead_glob::DeadGlob),
    Check::State(&crate::dead_exclude::DeadExclude),
    Check::State(&crate::invalid_settings::InvalidSettings),
    Check::State(&crate::shadowed_agents::ShadowedAgents),
    Check::State(&crate::denied_instructions::DeniedInstructions),
    Check::State(&crate::misnamed_file::MisnamedFile),
    Check::State(&crate::garbled_file::GarbledFile),
    Check::State(&crate::filtered_file::FilteredFile),
    Check::State(&crate::eager_import::EagerImport),
    Check::State(&crate::launch_dependent::LaunchDependent),
    Check::Change(&crate::lost_instructions::LostInstructions),
    Check::State(&crate::unlisted::Unlisted),
    Check::State(&crate::listing_overflow::ListingOverflow),
    Check::State(&crate::codex_cut::CodexCut),
    Check::Change(&crate::twin_drift::TwinDrift),
    Check::State(&crate::committed_local::CommittedLocal),
    Check::State(&crate::conflict::Conflict),
    Check::State(&crate::duplicate::Duplicate),
    Check::State(&crate::stale::StalePath),
    Check::State(&crate::stale::StaleSymbol),
    Check::State(&crate::stale_command::StaleCommand),
    Check::State(&crate::secret::Secret),
    Check::State(&crate::requirements::Required),
    Check::State(&crate::requirements::Forbidden),
    Check::State(&crate::idle_policy::IdlePolicy),
    Check::Change(&crate::policy_loosened::PolicyLoosened),
    Check::State(&crate::memory_truncated::MemoryTruncated),
    Check::State(&crate::memory_index::MemoryIndex),
    Check::Worktrees(&crate::worktree_drift::WorktreeDrift),
    Check::Worktrees(&crate::worktree_local::WorktreeLocal),
    Check::Exceptions(&crate::stale_allow::StaleAllow),
];

/// What each check says about itself.
pub fn infos() -> &'static [&'static CheckInfo] {
    static INFOS: LazyLock<Vec<&CheckInfo>> =
        LazyLock::new(|| ALL.iter().map(|check| check.info()).collect());
    &INFOS
}
