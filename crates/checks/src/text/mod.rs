//! What checks read out of a document's text.

pub mod commands;
pub mod mentions;
pub mod passages;
