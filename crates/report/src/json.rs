//! `--format json`. Most reports serialize as they are.

use serde_json::json;

use crate::{
    model::{Manual, Repairs},
    prelude::*,
};

/// A JSON document, with the version of its schema.
pub(crate) fn of<T: Serialize>(body: &T) -> String {
    #[derive(Serialize)]
    struct Versioned<T> {
        schema: u8,
        #[serde(flatten)]
        body: T,
    }
    serde_json::to_string(&Versioned { schema: 1, body }).expect("reports have only strings for keys") + "\n"
}

pub(crate) fn fix(Repairs { root, written, plan, .. }: &Repairs) -> String {
    let files = plan.rewrites.iter().map(|rewrite| json!({ "path": rewrite.path, "diff": rewrite.diff() }));
    of(&json!({
        "root": root,
        "written": written,
        "files": files.collect::<Vec<_>>(),
        "contexts": plan.rows,
        "fixed": plan.mended,
        "findings": plan.remaining,
    }))
}

pub(crate) fn manual(manual: &Manual) -> String {
    let chosen =
        ctxgate_checks::infos().iter().filter(|check| manual.only.is_none_or(|one| one.id == check.id));
    let chosen = chosen
        .map(|it| json!({ "id": it.id, "level": it.level, "summary": it.summary(), "manual": it.manual() }));
    of(&json!({ "checks": chosen.collect::<Vec<_>>() }))
}
