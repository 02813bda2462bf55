//! The forms that credentials take.

use std::{
    ops::Range,
    sync::{LazyLock, OnceLock},
};

use regex::bytes::{Regex, RegexBuilder, RegexSet, RegexSetBuilder};

pub const WEB_TOKEN: &str = "a web token";
pub const URL: &str = "a password in a URL";
pub const URL_USER: &str = "a name in a URL";
pub const HEADER: &str = "an authorization header";
pub const ASSIGNED: &str = "a credential";

/// The value is whichever group of a pattern takes part. Markdown may put `\` before an underscore.
const PATTERNS: [(&str, &str); 23] = [
    (
        "a private key",
        r"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----\s*((?:[A-Za-z-]+: .*\s+)*(?:[\s>]*[A-Za-z0-9+/=\\]{4,})+)",
    ),
    ("a private key", r"(AGE-SECRET-KEY-1[A-Z0-9]{50,})"),
    ("an AWS access key", r"(?:\b|_)((?:AKIA|ASIA)[A-Z0-9]{16})(?:\b|_)"),
    (
        "a GitHub token",
        r"(ghs\\?_[0-9]+\\?_[\w\\-]{10,}(?:\.[\w\\-]+)*|gh[pousr]\\?_[A-Za-z0-9]{30,}|github\\?_pat\\?_[\w\\]{40,})",
    ),
    (
        "a GitLab token",
        r"((?:gl(?:pat|rtr?|dt|ptt|oas|cbt|ft|imt|agent|wt|soat|ffct)-|GR1348941)[\w-]{20,}(?:\.[\w-]+)*)",
    ),
    ("a Slack token", r"(xox[abceprs]-[0-9]+-[A-Za-z0-9-]{16,}|xapp-[0-9]-[A-Za-z0-9-]{30,})"),
    (
        "a webhook",
        r"hooks\.slack\.com/services/(T[A-Z0-9]+/B[A-Z0-9]+/[A-Za-z0-9]{20,})|/api/webhooks/[0-9]{10,}/([\w-]{40,})",
    ),
    ("a Stripe key", r"((?:[sr]k\\?_(?:live|test|prod)|whsec)\\?_[A-Za-z0-9]{20,})"),
    ("an Anthropic key", r"(sk-ant-[\w-]{24,})"),
    ("an OpenAI key", r"(?:\b|_)(sk-(?:(?:proj|svcacct|admin|or-v1)-[\w-]{32,}|[A-Za-z0-9]{32,}))"),
    ("a Google API key", r"(?:\b|_)(AIza[\w-]{35}|(?:GOCSPX-|ya29\.)[\w-]{24,})"),
    ("an npm token", r"\b(npm\\?_[A-Za-z0-9]{36})\b"),
    ("a PyPI token", r"(pypi-AgE[\w-]{40,})"),
    (
        "a service token",
        concat!(
            r"\b((?:hf_|do[opr]_v1_|shp(?:at|ca|pa|ss)_|lin_api_|ntn_|sbp_|gsk_|xai-|pplx-|r8_|csk-|dapi|pul-|",
            r"rubygems_|sq[apu]_|nfp_|napi_|phx_|bkua_|vc[aikpr]_|cf[au]t_|dp\.(?:pt|sa|ct)\.|sntryu_)[A-Za-z0-9]{32,})",
        ),
    ),
    (
        "a service token",
        concat!(
            r"\b((?:SG\.[\w-]{20,}\.|hv[bs]\.|sb_secret_|sntrys_|glsa_|glc_|nvapi-|tvly-|pcsk_|lsv2_(?:pt|sk)_|PMAK-|",
            r"AT[AC]TT3|dckr_[op]at_|sq0(?:atp|csp)-|pscale_(?:tkn|pw|oauth)_|figd_|tskey-[a-z]+-|ops_eyJ|fo1_|fm2_|",
            r"xkeysib-|NRAK-|HRKU-|CCIPAT_|ABSK|sk-lf-|\w{14}\.atlasv1\.|[\w~.]{3}[78]Q~[\w~.-]{7})[\w+/=-]{22,})",
        ),
    ),
    ("a bot token", r"([0-9]{8,10}:AA[\w-]{32,})"),
    (WEB_TOKEN, r"\b(eyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{20,})"),
    (URL, r"://[\w.%+-]*:(?:([^\s/`'\x22]{3,200})|([^\s@`'\x22]{3,200}))@[\w.\[-]"),
    (URL_USER, r"://(\w{20,200})@\w"),
    (HEADER, r"\b(?:Bearer|Basic) ([\w.+/=~-]{20,})"),
    (ASSIGNED, r"(?:-u|--user) ['\x22]?[\w.@-]+:([^\s`'\x22]{8,})"),
    (ASSIGNED, r"--(?:token|password|api-key|secret)[ =]['\x22]?([^\s`'\x22]{8,})"),
    (
        ASSIGNED,
        concat!(
            r"(?:(?i:secret|token|passw(?:or)?d|passphrase|(?:api|access|private|account|secret|master|signing|encryption)[_ -]?key)",
            r"(?:_BASE|_base)?|_PASS|_PWD)[`\x22'*]{0,3} *(?:=>?|:=?|\|| is )[ \t*]{0,30}(?:\r?\n[ \t]+)?",
            r"(?:\x22([^\x22\n]{8,200})\x22|'([^'\n]{8,200})'|`([^`\n]{8,200})`|([^\s`\x22']{8,}))",
        ),
    ),
];

/// One search tells which forms are there. Nearly always none is, and nothing more is compiled.
static ALL: LazyLock<RegexSet> = LazyLock::new(|| {
    RegexSetBuilder::new(PATTERNS.map(|(_, pattern)| pattern)).unicode(false).build().expect(ARE_VALID)
});
static EACH: [OnceLock<Regex>; PATTERNS.len()] = [const { OnceLock::new() }; _];
const ARE_VALID: &str = "the patterns are constants that the tests compile";

/// Each value that has one of the forms, with its kind. The more specific kinds come first.
pub fn matches(text: &str) -> Vec<(&'static str, Range<usize>)> {
    let each = ALL.matches(text.as_bytes()).into_iter().flat_map(|at| {
        let (kind, pattern) = PATTERNS[at];
        let regex =
            EACH[at].get_or_init(|| RegexBuilder::new(pattern).unicode(false).build().expect(ARE_VALID));
        let spans = regex
            .captures_iter(text.as_bytes())
            .filter_map(|captures| Some(captures.iter().skip(1).flatten().next()?.range()));
        spans.map(move |span| (kind, text.floor_char_boundary(span.start)..text.ceil_char_boundary(span.end)))
    });
    each.collect()
}
