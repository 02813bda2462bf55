//! `checks`, and the commands that answer in a few sentences.

use super::prelude::*;
use crate::model::{Manual, Message};

pub(crate) fn render(Message { message }: &Message) -> String {
    message.lines().map(plain).collect::<Vec<_>>().join("\n") + "\n"
}

pub(crate) fn manual(manual: &Manual) -> String {
    if let Some(check) = manual.only {
        return format!("{} ({})\n\n{}", check.id, check.level.name(), check.manual());
    }

    let (mut page, mut table) = (Page::default(), Table::new("<<<"));
    for check in ctxgate_checks::infos() {
        let level = (level_style(check.level), check.level.name().into());
        table.row([(BOLD, check.id.into()), level, (NONE, check.summary())]);
    }
    table.write(&mut page, 0);
    page.gap();
    page.say(DIM, "`ctxgate checks ID` explains one.");
    page.0
}
