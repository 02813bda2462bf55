//! The order of names in a listing, which decides whose description is dropped first.

use std::{cmp::Ordering, sync::LazyLock};

use icu_collator::{Collator, CollatorBorrowed};

/// As JavaScript's `localeCompare` does with no locale set: punctuation, digits, then letters in any case.
pub(super) fn compare(a: &str, b: &str) -> Ordering {
    static ROOT: LazyLock<CollatorBorrowed> = LazyLock::new(|| {
        Collator::try_new(Default::default(), Default::default()).expect("the root collation is compiled in")
    });
    ROOT.compare(a, b)
}
