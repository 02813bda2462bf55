//! Corrects claims by their neighbours. Where one sentence or paragraph seems to say two opposite things,
//! its author is drawing a distinction, such as between a rule and its exception.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::claim::{Claim, Exception, Narrowing, Order, Position};
use crate::grammar::Force;
use crate::vocabulary::Areas;

/// For the claims of one sentence, which start at `start`.
pub(super) fn sentence(claims: &mut Vec<Claim>, start: usize) {
    if claims.len() - start < 2 {
        return;
    }
    merge(claims, start);
    let own = &claims[start..];
    let is_denied =
        |claim: &Claim| own.iter().any(|other| other.subject == claim.subject && denies(other, claim));
    if own.iter().any(is_denied) {
        let kept: Vec<Claim> = own.iter().filter(|claim| !is_denied(claim)).cloned().collect();
        claims.splice(start.., kept);
    }
}

/// For the claims of one paragraph, list item, table row or shell block.
pub(super) fn block(claims: &mut Vec<Claim>, start: usize) {
    if claims.len() - start < 2 {
        return;
    }
    excuse_bans(&mut claims[start..]);
    pool_commands(&mut claims[start..]);
    // Twenty npm commands in a row are one place that picks npm.
    let mut seen = FxHashSet::default();
    let is_repeated = |claim: &mut Claim| {
        let is_command =
            claim.terms.force == Force::Shown && matches!(claim.position, Position::Choice { .. });
        is_command && !seen.insert((claim.subject, claim.terms))
    };
    claims.extract_if(start.., is_repeated).for_each(drop);
}

/// Marks the claims of a file that shows several rivals, as a guide to both Maven and Gradle does.
pub(super) fn document(claims: &mut [Claim]) {
    let mut picked: FxHashMap<u64, u64> = FxHashMap::default();
    for claim in claims.iter() {
        if let Position::Choice { chosen, .. } = claim.position {
            *picked.entry(claim.subject).or_default() |= chosen;
        }
    }
    for claim in claims.iter_mut().filter(|claim| claim.terms.force <= Force::Mentioned) {
        if let Position::Choice { chosen, .. } = claim.position {
            claim.terms.mixed = picked.get(&claim.subject).is_some_and(|all| all & !chosen != 0);
        }
    }
}

fn is_ban(claim: &Claim) -> bool {
    matches!(claim.position, Position::Order(Order { ban: true, .. }))
}

/// Whether `other` orders what `claim` bans, or gives its setting another value.
fn denies(other: &Claim, claim: &Claim) -> bool {
    match (&other.position, &claim.position) {
        (Position::Order(_), Position::Order(_)) => is_ban(claim) && !is_ban(other),
        (Position::Number { .. }, _) => {
            other.position != claim.position && other.terms.areas == claim.terms.areas
        }
        _ => false,
    }
}

/// Makes one position of "pnpm, never npm", and of "Java 21 and Java 25".
fn merge(claims: &mut Vec<Claim>, start: usize) {
    let mut at = start + 1;
    while at < claims.len() {
        let (earlier, later) = claims.split_at_mut(at);
        if earlier[start..].iter_mut().any(|first| absorb(first, &later[0])) {
            claims.remove(at);
        } else {
            at += 1;
        }
    }
}

fn absorb(first: &mut Claim, later: &Claim) -> bool {
    let ground = |claim: &Claim| (claim.subject, claim.terms.narrowing, claim.terms.areas);
    if ground(first) != ground(later) {
        return false;
    }
    match (&mut first.position, &later.position) {
        (Position::Choice { chosen, banned, .. }, Position::Choice { chosen: more, banned: fewer, .. }) => {
            *chosen |= more;
            *banned = (*banned | fewer) & !*chosen;
        }
        (Position::Version { range, .. }, Position::Version { range: more, .. }) => {
            *range = range.hull(*more)
        }
        _ => return false,
    }
    first.terms.lets_nested_differ |= later.terms.lets_nested_differ;
    first.terms.unsure |= later.terms.unsure;
    first.terms.force = first.terms.force.max(later.terms.force);
    first.terms.exception = first.terms.exception.max(later.terms.exception);
    true
}

/// A ban and a narrower order in one block are a rule and its exception.
fn excuse_bans(block: &mut [Claim]) {
    if !block.iter().any(is_ban) {
        return;
    }
    let is_exception =
        |claim: &&Claim| claim.terms.narrowing != Narrowing::None && claim.terms.force < Force::Absolute;
    let excepted: FxHashSet<u64> =
        block.iter().filter(is_exception).filter(|claim| !is_ban(claim)).map(|claim| claim.subject).collect();
    for ban in block.iter_mut().filter(|claim| is_ban(claim) && excepted.contains(&claim.subject)) {
        ban.terms.exception = Exception::Stated;
    }
}

/// Rival commands in one block are alternatives, so each stands for all of them.
fn pool_commands(claims: &mut [Claim]) {
    let mut listed: FxHashMap<(u64, Areas), u64> = FxHashMap::default();
    for claim in claims.iter().filter(|claim| claim.terms.force == Force::Shown) {
        if let Position::Choice { chosen, banned: 0, .. } = claim.position {
            *listed.entry((claim.subject, claim.terms.areas)).or_default() |= chosen;
        }
    }
    for claim in claims.iter_mut().filter(|claim| claim.terms.force == Force::Shown) {
        if let Position::Choice { chosen, banned: 0, .. } = &mut claim.position {
            *chosen |= listed.get(&(claim.subject, claim.terms.areas)).unwrap_or(&0);
        }
    }
}
