//! For each check, fixtures in which it fires and look-alikes in which it stays silent.

mod codex;
mod content;
mod listings;
mod loading;
mod rules;
mod settings;
