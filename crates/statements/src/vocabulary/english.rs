//! The English that instructions are written in: function words, verbs, synonyms and kinds of noun.
//!
//! Lists are separated by spaces, and `~` joins the words of a phrase.

/// What a token does in a sentence.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Class {
    #[default]
    Content,
    /// A code span, or a bare word that can only be code: a path, a flag, a dotted name.
    Code,
    Quotation,
    Number,
    Filler,
    /// "it", "this": stands for something said elsewhere.
    Pointer,
    /// The reader or the team.
    Person,

    Not,
    Never,
    No,
    Avoid,
    Always,
    Must,
    Should,
    May,
    Do,
    Be,
    Only,
    Prefer,
    Hedge,
    /// "make sure", "remember": adds nothing to the order that follows.
    Ensure,
    /// "forget", "hesitate": a ban on it is an order.
    Neglect,
    Past,

    Forbidden,
    Discouraged,
    Required,
    Preferred,
    Allowed,

    Preposition,
    To,
    From,
    /// Introduces the means: "with", "via".
    Via,
    /// A preposition whose own meaning matters: "before" is not "after".
    Sequence,
    Manner,
    ByHand,
    If,
    When,
    Except,
    Reason,
    Example,
    AtMost,
    AtLeast,

    /// "instead of", "rather than".
    Contrast,
    Over,
    Instead,
    And,
    Or,
    But,

    Comma,
    Colon,
    Dash,
    Semicolon,
    Open,
    Close,
    Stop,
    Question,
    Cross,
    Tick,
}

#[rustfmt::skip]
pub(super) const FUNCTION_WORDS: &[(Class, &str)] = &[
    (Class::Filler, "a an the all any every each some both either your our my their its of please just \
        also simply then really very still now even again kindly here there everywhere anywhere throughout \
        at~all ever freely liberally explicitly consistently properly proper appropriate etc too already \
        exactly whatsoever anything everything going~forward from~now~on as~well for~now any~kind~of \
        no~exceptions"),
    (Class::Pointer, "it them this these those such they"),
    (Class::Person, "we you i claude everyone contributors developers"),
    (Class::Not, "not no~longer"),
    (Class::Never, "never never~,~ever dont donts cannot under~no~circumstances on~no~account at~no~point \
        nobody no~one"),
    (Class::No, "no neither none~of nothing"),
    (Class::Avoid, "avoid avoids avoiding refrain~from stay~away~from steer~clear~of stop~using get~rid~of \
        ban forbid disallow agreed~not~to decided~not~to chose~not~to"),
    (Class::Always, "always at~all~times without~exception every~time strictly in~all~cases without~fail"),
    (Class::Must, "must shall"),
    (Class::Should, "should ought~to need~to have~to has~to will wo"),
    (Class::May, "may can ca feel~free~to feel~free could might"),
    (Class::Do, "do does dos"),
    (Class::Be, "is are be been being remain remains stay stays get gets goes come comes live lives belong \
        belongs"),
    (Class::Only, "only exclusively solely nothing~but"),
    (Class::Prefer, "prefer prefers favor favour favors favours default~to lean~towards"),
    (Class::Hedge, "generally usually typically ideally normally mostly preferably consider try~to aim~for \
        aim~to strive~for where~possible when~possible whenever~possible wherever~possible if~possible \
        by~default in~general roughly approximately"),
    (Class::Ensure, "ensure make~sure make~sure~to be~sure be~sure~to remember remember~to take~care \
        it~is~important~to it~is~important~that it~is~essential~to it~is~critical~to it~is~crucial~to \
        get~started~by start~by begin~by"),
    (Class::Neglect, "forget forget~to hesitate neglect fail~to be~afraid"),
    (Class::Past, "was were did had previously formerly originally historically we~used~to in~the~past \
        would someday eventually"),
    (Class::Forbidden, "forbidden banned prohibited disallowed off~limits unacceptable"),
    (Class::Discouraged, "discouraged deprecated avoided frowned~upon"),
    (Class::Required, "required mandatory compulsory obligatory enforced"),
    (Class::Preferred, "preferred recommended encouraged expected"),
    (Class::Allowed, "allowed permitted fine ok okay acceptable welcome"),
    (Class::Preposition, "in for on at inside into onto across as per about around against among under \
        within"),
    (Class::To, "to"),
    (Class::From, "from"),
    (Class::Via, "with via using through by"),
    (Class::Sequence, "before prior~to after without until outside between beyond behind"),
    (Class::Manner, "first last together twice alone locally globally automatically silently blindly early \
        often sparingly unnecessarily separately alphabetically immediately frequently across~packages \
        across~modules across~features"),
    (Class::ByHand, "directly manually by~hand yourself straight"),
    (Class::If, "if in~case provided~that as~long~as"),
    (Class::When, "when whenever while during where wherever once that whose"),
    (Class::Except, "unless except other~than apart~from aside~from excluding besides everywhere~but \
        anywhere~but save~for with~the~exception~of"),
    (Class::Reason, "because since so which as~it as~they due~to in~order~to to~keep to~avoid to~ensure \
        to~prevent to~match to~stay to~reduce to~improve to~make~sure to~maintain to~save to~catch"),
    (Class::Example, "e.g eg i.e for~example for~instance such~as like including especially"),
    (Class::AtMost, "max maximum at~most up~to below limit limits limited cap capped less~than fewer~than \
        shorter~than smaller~than no~more~than no~longer~than no~larger~than no~wider~than or~less \
        or~fewer or~lower or~older or~earlier or~shorter"),
    (Class::AtLeast, "min minimum at~least above exceed exceeds exceeding more~than longer~than \
        greater~than larger~than wider~than higher~than no~less~than no~lower~than or~more or~later \
        or~newer or~higher or~above or~greater or~better and~above and~up and~later and~newer"),
    (Class::Contrast, "instead~of rather~than in~place~of as~opposed~to in~preference~to"),
    (Class::Over, "over"),
    (Class::Instead, "instead"),
    (Class::And, "and plus as~well~as"),
    (Class::Or, "or nor"),
    (Class::But, "but however although though whereas otherwise"),
];

/// What a verb does to its object. Verbs of one sense give the same order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Sense {
    Use,
    /// Brings into being. For a phrase that is as good as using it; for a path it is not.
    Make,
    Run,
    Edit,
    /// Edits, or has a tool do it.
    Update,
    /// Leaves out: an order to do it is a ban.
    Omit,
    Other,
}

#[rustfmt::skip]
pub(super) const VERBS: &[(Sense, &str)] = &[
    (Sense::Use, "use utilize utilise employ choose pick adopt follow apply call stick~to stick~with \
        rely~on reach~for go~with opt~for adhere~to conform~to standardize~on standardise~on make~use~of \
        practice practise switch~to enable turn~on"),
    (Sense::Make, "add write written include create provide have has introduce put insert contain need \
        require"),
    (Sense::Run, "run execute invoke"),
    (Sense::Edit, "edit modify change touch alter tweak"),
    (Sense::Update, "update"),
    (Sense::Omit, "omit skip leave~out leave~off disable turn~off"),
    (Sense::Other, "access allow amend annotate ask assert assume await branch break build built bump \
        bundle bypass cache cast catch check clean close colocate comment commit compile configure convert \
        copy debug declare define delete deploy destructure document drop duplicate emit end enforce \
        escape explain export expose extend extract fetch fix force~push format generate group handle \
        hardcode ignore implement import indent inject inline install keep kept leave lint load lock log \
        maintain make manage mark memoize merge migrate mix mock move mutate name nest open override panic \
        parse pass pin place prefix print publish pull push query raise read rebase refactor regenerate \
        release remove rename reply respond retry return reuse review rewrite sanitize save send serialize \
        set share ship sign sort split squash start store stub submit suppress swallow tag target \
        terminate test throw track treat upgrade validate verify wait watch wrap"),
];

/// The first of each line stands for the rest.
pub(super) const SYNONYMS: &[&str] = &[
    "delete remove",
    "directory folder dir",
    "database db",
    "dependency dep deps",
    "documentation docs",
    "configuration config",
    "production prod",
    "repository repo",
    "pr prs pull~request merge~request",
    "character char",
    "variable var",
    "function func",
    "filename file~name",
    "parameter param argument arg",
    "hardcode hard~code",
    "colocate co~locate collocate",
    "lockfile lock~file",
    "semicolon semi~colon",
    "e2e end~to~end",
    "frontend front~end",
    "backend back~end",
    "annotation hint",
    "throw raise thrown",
    "build built",
    "keep kept",
    "reply respond answer response",
    "test test~suite",
    "main main~branch",
    "master master~branch",
    "develop develop~branch",
    "enum enumeration",
    "typecheck type~check",
    "emoji emojis",
    "2 two",
    "3 three",
    "4 four",
    "5 five",
    "6 six",
    "7 seven",
    "8 eight",
    "9 nine",
    "10 ten",
    "12 twelve",
    "20 twenty",
];

/// A property of a content word. A word can have several.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Trait {
    /// Narrows nothing: "in this project", "for consistency".
    Broad,
    /// Only says what sort of thing a code token is: "the `gen/` directory".
    Sort,
    /// A part of a repository.
    Location,
    /// Titles a section without narrowing it.
    Title,
    /// Titles a section by what it is about, and never by when it holds: "Security", "Imports".
    Theme,
    /// Titles a section by when, or for which of several variants, it holds.
    Case,
    /// People and programs that are not the reader.
    Others,
    /// Titles a list of things not to do.
    Bad,
    /// Titles a list of things to do.
    Good,
    /// Titles or marks text that may show what is wrong, old or hypothetical.
    Doubt,
    /// Says that a statement differs from another on purpose.
    Departure,
    /// Says so only beside a word for the other statement, as it has other uses in programming.
    Difference,
    /// A verb that only says that something holds: "keep", "set".
    Holding,
    /// Names the instructions that a statement departs from.
    Outer,
    /// Says how well a thing is done, and not which thing: "clear comments" are comments.
    Quality,
    /// Stands for the items of a list: "never edit these files".
    Placeholder,
    /// One of a few words that swap without changing the rest of a sentence: units, opposites.
    Alternative,
    /// Something that must not leak.
    Secret,
    /// A verb that needs no object.
    Intransitive,
    /// Names a number that someone has chosen.
    Setting,
    /// "unless asked".
    Request,
    /// Names instructions as such: "rule", "guidance".
    Guidance,
    /// Names the instructions further in: "nested", "closest".
    Inner,
    /// Says of instructions that they are out of force.
    Lapsed,
    /// Says of instructions that they hold: "apply", "valid".
    InForce,
}

#[rustfmt::skip]
pub(super) const TRAITS: &[(Trait, &str)] = &[
    (Trait::Broad, "own project repository monorepo codebase code source file package workspace directory \
        module app application service crate new whole entire team thing work task case reason consistency \
        readability clarity speed simplicity safety standard default official convention style tool \
        choice wide circumstance purpose change important note critical rule reminder warning"),
    (Trait::Sort, "type statement call function directory file keyword library package module command flag \
        method hook operator macro annotation script decorator class helper utility api option tag element \
        attribute declaration block crate gem content code component prop target"),
    (Trait::Location, "package app application service directory module crate workspace site project \
        library"),
    (Trait::Title, "general guideline guide instruction principle practice best key core common command \
        setup quick start getting development dev workflow overview stack tech technology \
        format naming quality requirement policy preference pattern hard golden absolute strict \
        basic essential more other misc additional reference summary section list following what how tip \
        hint environment install installation build lint git dependency management manager \
        claude.md agents.md agent ai assistant llm coding value setting local root global shared main \
        constraint boundary behavior behaviour item step description usage configuration structure \
        architecture language version runtime prerequisite"),
    (Trait::Theme, "follow write test error handle exception log security performance import \
        export type component comment documentation docstring commit branch pr review styling css \
        state data database query schema migration indentation indent quote string variable function class \
        method generated access accessibility validation safety hygiene etiquette discipline gotcha caveat \
        process control contribute lockfile script secret mock coverage line length formatter \
        linter runner framework library toolchain design organization layout syntax idiom expectation"),
    (Trait::Case, "hotfix emergency incident freeze frozen phase stage mode temporary special experimental \
        spike demo public private internal external binary up down vendored third~party template variant \
        tier maintenance weekend holiday offline rollback"),
    (Trait::Others, "owner human maintainer people person reviewer operator admin bot customer consumer \
        user"),
    (Trait::Bad, "bad wrong incorrect antipattern anti~pattern"),
    (Trait::Good, "good correct right"),
    (Trait::Doubt, "mistake pitfall old outdated obsolete history historical alternative rejected myth \
        smell violation break broken corrupt fail unsupported retired removed dropped replaced planned \
        future roadmap todo comparison supported optional optionally fallback red~flag"),
    (Trait::Departure, "unlike overrule supersede depart departure deviate deviation diverge precedence \
        contrary~to in~contrast deliberately intentionally on~purpose rest~of elsewhere exempt \
        odd~one~out"),
    (Trait::Difference, "override exception differ difference different priority despite regardless \
        replace ignore disregard opposite win trump overridden defer prevail conflict disagree contradict"),
    (Trait::Holding, "take done keep kept maintain set enforce manage configure make made allow pin give \
        drive power"),
    (Trait::Outer, "root parent outer top~level repository monorepo global repo~wide project~wide \
        workspace claude.md agents.md"),
    (Trait::Intransitive, "commit push force~push rebase squash amend deploy publish panic mock"),
    (Trait::Quality, "explicit clear meaningful descriptive concise comprehensive detailed thorough \
        helpful useful"),
    (Trait::Placeholder, "thing following what file directory path pattern practice command rule example \
        list item action tool library package dependency agent mistake common general usage code absolute \
        hard critical important"),
    (Trait::Alternative, "before after true false public private synchronous asynchronous synchronously \
        asynchronously ascending descending uppercase lowercase singular plural first last inside outside \
        top bottom production staging server client read~only read~write millisecond second minute hour \
        day week month year hourly daily nightly weekly monthly kb mb gb cent dollar light dark mutable \
        immutable"),
    (Trait::Secret, "secret password credential token key"),
    (Trait::Setting, "timeout ttl retry threshold expiry budget interval"),
    (Trait::InForce, "apply applicable follow valid true hold force effect current"),
    (Trait::Request, "ask request told instruct"),
    (Trait::Guidance, "rule instruction guidance guideline convention policy advice claude.md agents.md \
        claude.local.md"),
    (Trait::Inner, "nested package subpackage subdirectory subfolder subproject directory local closest \
        nearest closer nearer deeper deepest inner child specific scoped own individual app service crate \
        module"),
    (Trait::Lapsed, "old outdated obsolete history historical former previous earlier original retired \
        archive superseded withdrawn revoked rescinded rejected proposed draft planned myth misconception \
        alternative hypothetical suppose imagine"),
];
