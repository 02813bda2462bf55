//! For each check, fixtures in which it fires and look-alikes in which it stays silent.

mod codex;
mod content;
mod listings;
mod loading;
mod look_alikes;
mod rules;
mod settings;
