use ctxgate_policy::{CheckInfo, config::Allow, text::exceptions};

use crate::{
    check::{Check, ExceptionCheck},
    prelude::*,
};

declare! {
    /// An exception that has expired, matches nothing, or is malformed.
    ///
    /// An exception that outlives its finding silently covers the next one. This is about `[[allow]]` in the
    /// policy and about `<!-- ctxgate: allow CHECK: REASON -->` in Markdown. An expired or malformed
    /// exception covers nothing. One for `conflict` whose reason has the word `judge` is for a model's verdict,
    /// which most runs lack, so it never counts as unused.
    ///
    /// Delete it, or set a later `until`. `ctxgate fix` deletes the exceptions of what it repairs.
    StaleAllow = "stale-allow", Warning
}

impl ExceptionCheck for StaleAllow {
    fn inspect(&self, side: &Side, checks: &[Check], found: &[Finding]) -> Vec<Finding> {
        let named = |id: &str| checks.iter().find(|check| check.info().id == id);
        // An exception cannot be called unused where its check does not run.
        let has_run = |id: &str| {
            let Some(Check::State(check)) = named(id) else { return false };
            let lacks_input = check.info().finds_more_in_history && side.timeline.is_none()
                || check.info().is_about_memory && side.stores.is_empty();
            !side.policy.is_off(id) && !lacks_input
        };
        let may_be_judged =
            |id: &str, reason: &str| named(id).is_some_and(|it| it.info().is_for_the_judge(reason));
        let entries = side.policy.allow.iter().filter_map(|allow| {
            let fault = match allow.until {
                Some(until) if allow.has_expired(side.today) => format!("expired on {until}"),
                _ if has_run(allow.check) && !found.iter().any(|finding| allow.covers(finding)) => {
                    "matches no finding".into()
                }
                _ => return None,
            };
            let paths =
                allow.paths.written.iter().take(3).map(|path| format!(" `{path}`")).collect::<Vec<_>>();
            let place = if paths.is_empty() { String::new() } else { format!(" in{}", paths.join(",")) };
            let message =
                format!("the exception for `{}`{place} (\"{}\") {fault}", allow.check, allow.reason);
            let finding = Finding::new(self, side.policy.spot(allow.span.clone()), message);
            let finding = finding.subject(subject(allow)).help("delete it, or bring it up to date");
            (allow.has_expired(side.today) || !may_be_judged(allow.check, &allow.reason)).then_some(finding)
        });
        let (mut stale, known): (Vec<Finding>, Vec<_>) =
            (entries.collect(), checks.iter().map(|check| check.info()).collect());
        for id in side.world.layout().file_ids().filter(|&id| side.is_prose(id)) {
            let comments = exceptions::of(side.world.document(id));
            let path = if comments.is_empty() { continue } else { side.world.show(id) };
            for comment in comments.iter() {
                let covers = |finding: &Finding| {
                    finding.spots().any(|spot| spot.path == path && comment.covers(finding, spot))
                };
                let check = comment.check.as_deref().ok_or_else(|| MALFORMED.to_owned());
                let check = check.and_then(|name| CheckInfo::find(&known, name)).map(|check| check.id);
                let (fault, help) = match &check {
                    Err(error) => (format!("covers nothing: {error}"), "correct the comment"),
                    Ok(check) if has_run(check) && side.is_live(id) && !found.iter().any(covers) => (
                        format!("matches no finding of `{check}`"),
                        "delete it, or move it right above the block that it is for",
                    ),
                    Ok(_) => continue,
                };
                let message = format!("the exception in {path} {fault}");
                let finding = Finding::new(self, side.spot_at(id, comment.span.clone()), message);
                let check = check.unwrap_or_default();
                if !may_be_judged(check, &comment.reason) {
                    stale.push(finding.subject(format!("{check}: {}", comment.reason)).help(help));
                }
            }
        }
        stale
    }

    /// An exception goes stale, or comes to life, only where its check's findings or the comments change.
    fn compare(&self, change: &Change, checks: &[Check], others: &Difference) -> Difference {
        let policy = change.newer.policy;
        let is_cost = |id| checks.iter().any(|check| check.info().id == id && check.info().is_about_cost);
        let may_differ = !change.keeps_layout()
            || !others.new.is_empty()
            || !others.fixed.is_empty()
            || change.edited_with_comments().next().is_some()
            // A cost follows the code too, though only what instructions add to it is ever reported.
            || policy.allow.iter().any(|allow| is_cost(allow.check)) && change.touches_instructions();
        if !may_differ {
            return Difference::default();
        }
        let [older, newer] = [&change.older, change.newer].map(|side| {
            let comments: Vec<_> =
                side.world.documents().iter().map(|document| exceptions::of(document)).collect();
            let named =
                comments.iter().flat_map(|all| all.iter()).filter_map(|comment| comment.check.as_deref());
            let named: BTreeSet<&str> = named.chain(policy.allow.iter().map(|allow| allow.check)).collect();
            let is_named = |id: &str| named.contains(id) && !policy.is_off(id);
            let found = checks.iter().flat_map(|check| match check {
                Check::State(check) if is_named(check.info().id) => check.inspect(side, &Focus::Everything),
                _ => Vec::new(),
            });
            // What only this comparison can find, such as drift, is a use too.
            let found: Vec<_> =
                found.chain(others.new.iter().filter(|new| is_named(new.check)).cloned()).collect();
            self.inspect(side, checks, &found)
        });
        let mut difference = change.difference(older, newer);
        // Under the base's policy, an entry that the branch has already deleted needs no reminder.
        if let Some(own) = change.policy_change.map(|policies| &policies.newer) {
            let is_kept =
                |finding: &Finding| own.allow.iter().any(|allow| subject(allow) == finding.identity.subject);
            difference.new.retain(|finding| finding.spot.path != policy.path || is_kept(finding));
        }
        difference
    }
}

const MALFORMED: &str = "it needs a check and a reason: `<!-- ctxgate: allow CHECK: REASON -->`";

fn subject(allow: &Allow) -> String {
    format!("{} {}", allow.check, allow.paths.written.join(" "))
}
