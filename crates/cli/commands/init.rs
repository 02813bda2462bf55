//! `ctxgate init`.

use ctxgate_engine::init::init;

use crate::prelude::*;

pub fn run(global: &Global) -> Result<()> {
    global.require::<model::Message>("init")?;
    global.emit(&model::Message::of_init(&init(Workspace::open(&global.options())?)?))
}
