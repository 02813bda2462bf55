//! Decides whether two claims on one subject can both be followed.

mod pair;

use crate::claim::{Bound, Claim, Narrowing, Order, Position, Terms};
use crate::grammar::Force;
use crate::vocabulary::{Areas, Family, FamilyKind, Vocabulary};
use pair::Pair;
pub use pair::Relation;

/// Two statements that cannot both be followed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Clash {
    /// A stable name for what they disagree on, such as "package manager".
    pub subject: String,
    /// What the first and the second claim say, in words that survive rewording.
    pub values: [String; 2],
    /// One clause for a message, such as "pnpm against yarn as the package manager".
    pub summary: String,
    /// Both sides say always, never, must, only or do not, and nothing leaves room for doubt.
    pub absolute: bool,
}

impl Clash {
    /// Whether one side only bans the other's value, and names none of its own.
    pub fn is_ban(&self) -> bool {
        self.values.iter().any(|value| value.starts_with("not "))
    }
}

impl Vocabulary {
    /// How two claims conflict, if they do.
    pub fn clash(&self, a: &Claim, b: &Claim, relation: Relation) -> Option<Clash> {
        let pair = Pair { a: &a.terms, b: &b.terms, relation };
        if a.subject != b.subject || a.position == b.position || pair.is_deliberate() || pair.is_apart() {
            return None;
        }
        // A repository has one package manager, whatever the heading. Most other things can differ by case.
        let installs =
            matches!(a.position, Position::Choice { family, .. } if self.families[family].installs());
        if pair.are_cases() && !installs {
            return None;
        }
        let mut absolute = pair.is_absolute();
        let (subject, values) = match (&a.position, &b.position) {
            (Position::Order(first), Position::Order(second)) => return pair.orders(a, *first, b, *second),
            (
                &Position::Choice { family, chosen, banned },
                &Position::Choice { chosen: other, banned: other_banned, .. },
            ) => {
                let family = self.families.get(family)?;
                let values = pair.choices(family, [chosen, other], [banned, other_banned])?;
                let name = &family.topic.name;
                (if a.name.is_empty() { name.clone() } else { format!("{} {name}", a.name) }, values)
            }
            _ if !pair.are_rivals() => return None,
            (
                &Position::Number { thousandths: first, bound },
                &Position::Number { thousandths: second, bound: other },
            ) => {
                pair.numbers((first, bound), (second, other)).then_some(())?;
                // Two floors or two ceilings disagree, yet keeping to the stricter one obeys both.
                absolute &= bound != other || bound == Bound::Exactly;
                let name = (&a.name).min(&b.name).to_string();
                (name, [first, second].map(|value| (value as f64 / 1000.0).to_string()))
            }
            (
                &Position::Version { slot, range, supported },
                &Position::Version { range: other, supported: other_supported, .. },
            ) if !range.meets(other) => {
                // Supporting one version rules out no other, though a minimum above it does.
                if supported || other_supported {
                    (range.high.max(other.high) == u64::MAX).then_some(())?;
                    absolute = false;
                }
                (self.slots.get(slot)?.topic.name.clone(), [range.to_string(), other.to_string()])
            }
            (Position::Code { value, ban }, Position::Code { value: other, ban: other_ban }) => {
                let is_same = without_alias(value) == without_alias(other);
                ((ban != other_ban && is_same) || (!ban && !other_ban && !is_same)).then_some(())?;
                let show =
                    |value: &str, ban: bool| if ban { format!("not {value}") } else { value.to_owned() };
                (a.name.to_string(), [show(value, *ban), show(other, *other_ban)])
            }
            _ => return None,
        };
        let summary = format!("{} against {} as the {subject}", values[0], values[1]);
        Some(Clash { subject, values, summary, absolute })
    }
}

/// `@/lib/db`, `src/lib/db` and `lib/db/index` are one module.
fn without_alias(module: &str) -> &str {
    ["@/", "~/", "src/", "node:"].into_iter().fold(module, str::trim_start_matches).trim_end_matches("/index")
}

impl Pair<'_> {
    fn orders(&self, a: &Claim, first: Order, b: &Claim, second: Order) -> Option<Clash> {
        let ((ban, banned), (order, ordered)) = match (first.ban, second.ban) {
            (true, false) => ((a, first), (b, second)),
            (false, true) => ((b, second), (a, first)),
            _ => return None,
        };
        let is_bans_language =
            ban.terms.areas.meets(Areas::LANGUAGES) && !(first.ban && self.relation == Relation::Nested);
        // "Prefer a over b" leaves b its own cases, and even "a, not b" leaves it special conditions.
        let is_firm = ban.terms.force > Force::Advised && banned.is_code;
        let reach = if is_firm { Narrowing::Scope } else { Narrowing::None };
        let is_silent = (banned.leaves_tools && ordered.leaves_tools)
            || (banned.rejected && order.terms.narrowing > reach)
            || (!banned.is_code && is_bans_language && self.differs_in_language())
            || !self.offends(usize::from(second.ban));
        if is_silent {
            return None;
        }
        let values = [first, second].map(|side| if side.ban { "do not" } else { "do" }.to_owned());
        let summary = format!("opposite orders on whether to {}", ban.name);
        Some(Clash { subject: ban.name.to_string(), values, summary, absolute: self.is_absolute() })
    }

    fn choices(&self, family: &Family, chosen: [u64; 2], banned: [u64; 2]) -> Option<[String; 2]> {
        let sides = [self.a, self.b];
        let is_banned = |side: usize| {
            let ban = sides[1 - side];
            // A package may keep out a library that the repository has.
            let is_fenced_off = side == 0
                && self.relation == Relation::Nested
                && family.kind != FamilyKind::Style
                && !family.installs();
            // A preference for one helper leaves room to run the other.
            let is_fallback = family.kind == FamilyKind::Helper && ban.force < Force::Plain;
            let is_harmless = sides[side].force <= Force::Mentioned && (is_fenced_off || is_fallback);
            !is_harmless
                && chosen[side] != 0
                && chosen[side] & !banned[1 - side] == 0
                && self.offends(1 - side)
                && !self.differs_in_language()
        };
        let is_only_run =
            family.kind == FamilyKind::Helper && !self.both(|terms| terms.force > Force::Mentioned);
        let are_rivals = chosen[0] != 0 && chosen[1] != 0 && chosen[0] & chosen[1] == 0 && !is_only_run;
        let clashes = (are_rivals && self.are_rivals()) || is_banned(0) || is_banned(1);
        let show = |side: usize| match chosen[side] {
            0 => format!("not {}", member_names(family, chosen[1 - side])),
            members => member_names(family, members),
        };
        clashes.then(|| [show(0), show(1)])
    }

    fn numbers(&self, first: (u64, Bound), second: (u64, Bound)) -> bool {
        let satisfies = |value: u64, (limit, bound): (u64, Bound)| match bound {
            Bound::AtMost => value <= limit,
            Bound::AtLeast => value >= limit,
            Bound::Exactly => value == limit,
        };
        // "Aim for 90" sits well inside "at least 80", and a floor under a ceiling is a range.
        let is_goal_within = |goal: &Terms, value, rule: &Terms, limit| {
            goal.force == Force::Advised && rule.force != Force::Advised && satisfies(value, limit)
        };
        let is_range = first.1 != second.1 && satisfies(first.0, second) && satisfies(second.0, first);
        first.0 != second.0
            && !is_range
            && !is_goal_within(self.a, first.0, self.b, second)
            && !is_goal_within(self.b, second.0, self.a, first)
    }
}

fn member_names(family: &Family, members: u64) -> String {
    let names = family.members.iter().enumerate().filter(|(at, _)| members & (1 << at) != 0);
    let names: Vec<&str> = names.map(|(_, name)| name.as_str()).collect();
    // Every width of space is just "spaces".
    let unit = |name: &'_ str| {
        name.split_once(' ').filter(|(width, _)| width.parse::<u8>().is_ok()).map(|(_, unit)| unit.to_owned())
    };
    match names[..] {
        [first, _, _, ..] => unit(first).unwrap_or_else(|| names.join(" or ")),
        _ => names.join(" or "),
    }
}
