//! `ctxgate explain`.

use ctxgate_engine::explain::Question;
use ctxgate_report::model::{Detail, Explanation};

use crate::{args::Client, prelude::*};

pub fn run(args: &args::Explain, global: &Global) -> Result<()> {
    global.require::<Explanation>("explain")?;
    Tokens::warm_up();
    let question = Question {
        path: args.path.clone(),
        launch: args.launch.clone(),
        reads: args.read.clone(),
        add_dirs: args.add_dir.clone(),
        changed: args.changed.clone(),
        which: args.which.chosen(),
    };
    let inquiry = question.open(&global.options())?;
    let detail =
        Detail { text: args.text, sections: args.sections, all: global.all, is_task: args.changed.is_some() };
    let explanation = match args.client {
        Client::Claude => Explanation { personal: inquiry.personal()?, ..Explanation::new(&inquiry, detail) },
        Client::Codex => Explanation::of_codex(&inquiry, detail),
    };
    inquiry.workspace.verify()?;
    global.emit(&explanation)
}
