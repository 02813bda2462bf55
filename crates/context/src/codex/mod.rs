//! What OpenAI's Codex loads: one file from each directory between the root and the launch directory, until
//! a limit in bytes is reached. Nothing is imported, and a read adds nothing.
//!
//! This shares only the file system with the loader for Claude Code. `docs/codex.md` has the rules in prose.

mod config;
mod launch;

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

pub use config::{ConfigFile, Keys, Problem};
use config::{Layers, Trust};
pub use launch::{File, Launch, Load, Skip, Stop};
use rustc_hash::FxHashMap;

use crate::{
    AbsPath, Resolved, Scope, Snapshot, View, World,
    document::{decode, lossy},
    limits, path,
    snapshot::Content,
};

/// The release that the recorded cases come from.
pub const VERSION: &str = "0.177.4";
pub const INSTRUCTIONS: &str = "AGENTS.md";
/// Takes the place of the [`INSTRUCTIONS`] beside it.
pub const OVERRIDE: &str = "AGENTS.override.md";
pub const CONFIG: &str = ".codex/config.toml";
/// Where an organisation's settings are.
pub const SYSTEM_DIR: &str = "/etc/codex";
pub const DEFAULT_LIMIT: usize = 32 * 1024;

/// Whether only Codex reads the file at `path`.
pub fn is_own_path(path: &[u8]) -> bool {
    [OVERRIDE, CONFIG].iter().any(|name| matches!(path.strip_suffix(name.as_bytes()), Some([] | [.., b'/'])))
}

/// Starts Codex anywhere in one view of a snapshot, and reads each file once.
pub struct Codex<'a> {
    snapshot: &'a Snapshot,
    view: &'a View,
    files: Mutex<FxHashMap<AbsPath, Arc<File>>>,
    configs: Mutex<FxHashMap<AbsPath, Option<Arc<ConfigFile>>>>,
}

impl<'a> Codex<'a> {
    /// The view's managed directory stands for [`SYSTEM_DIR`].
    pub fn new(snapshot: &'a Snapshot, view: &'a View) -> Self {
        Self { snapshot, view, files: Mutex::default(), configs: Mutex::default() }
    }

    /// Starts Codex in `dir`, whose links are resolved.
    pub fn launch(&self, dir: &AbsPath) -> Launch {
        let outer = self.outer_layers();
        let dirs = self.chain(dir, &outer);
        let main = self.view.person.as_ref().and_then(|person| person.main.as_ref());
        let is_trusted = |dir: &&AbsPath| {
            self.view.person.is_none()
                || outer.trust([*dir, &dirs[0]].into_iter().chain(main)) == Some(Trust::Trusted)
        };
        let own: Vec<_> =
            dirs.iter().filter(is_trusted).filter_map(|dir| self.config(dir.join(CONFIG))).collect();
        let layers = Layers([&outer.0[..], &own].concat());
        let mut launch = Launch {
            limit: layers.last(|keys| keys.project_doc_max_bytes).map_or(DEFAULT_LIMIT, |(limit, _)| limit),
            trusted: own
                .into_iter()
                .filter(|file| file.keys.as_ref().is_ok_and(Keys::change_what_loads))
                .collect(),
            ..Launch::default()
        };
        if let Some(broken) = layers.0.iter().find(|file| file.keys.is_err()) {
            return Launch { stop: Some(Stop::BadConfig(broken.clone())), ..launch };
        }
        launch.chain.extend(self.user_file());
        launch.stop = match outer.trust([dir].into_iter().chain(main)) {
            Some(Trust::Untrusted) => Some(Stop::Untrusted),
            _ => self.load_chain(&dirs, &layers, &mut launch).err(),
        };
        launch
    }

    fn load_chain(&self, dirs: &[AbsPath], layers: &Layers, launch: &mut Launch) -> Result<(), Stop> {
        let names: Vec<&str> = [OVERRIDE, INSTRUCTIONS].into_iter().chain(layers.fallback_names()).collect();
        let chosen: Vec<_> =
            dirs.iter().map(|dir| self.choose(dir, &names, launch)).collect::<Result<_, _>>()?;
        let mut left = launch.limit;
        for (path, file) in chosen.into_iter().flatten() {
            let kept = file.bytes.len().min(left);
            if is_blank(&file.bytes[..if left == 0 { file.bytes.len() } else { kept }]) {
                launch.skips.push((path, Skip::Blank));
            } else {
                left -= kept;
                launch.chain.push(Load { path, file, scope: Scope::Project, kept });
            }
        }
        Ok(())
    }

    /// The first of `names` that is a file in `dir`, whatever it holds.
    fn choose(
        &self,
        dir: &AbsPath,
        names: &[&str],
        launch: &mut Launch,
    ) -> Result<Option<(AbsPath, Arc<File>)>, Stop> {
        let mut chosen: Option<(AbsPath, Arc<File>)> = None;
        for path in names.iter().map(|name| dir.join(name)) {
            match (self.view.resolve(self.snapshot, &path), &chosen) {
                (Resolved::File(real, _), None) => chosen = Some((path, self.file(real))),
                (Resolved::File(real, _), Some((first, file))) if real != file.real => {
                    launch.skips.push((path, Skip::HiddenBy(first.clone())));
                }
                (Resolved::BrokenLink, None)
                    if self.view.with_files(self.snapshot, |files| files.loops(&path)) =>
                {
                    return Err(Stop::LinkLoop(path));
                }
                _ => {}
            }
        }
        Ok(chosen)
    }

    /// The directories from the root down to `dir`. The root is the nearest that holds a marker.
    fn chain(&self, dir: &AbsPath, outer: &Layers) -> Vec<AbsPath> {
        let git = vec![".git".to_owned()];
        let markers =
            outer.last(|keys| keys.project_root_markers.as_ref()).map_or(&git, |(markers, _)| markers);
        // A snapshot holds no `.git`.
        let is_root = |dir: &AbsPath| {
            markers.iter().any(|marker| match self.view.resolve(self.snapshot, &dir.join(marker)) {
                Resolved::File(..) | Resolved::Dir(_) | Resolved::Special => true,
                _ => self.view.person.is_none() && marker == ".git" && *dir == self.view.root,
            })
        };
        let mut dirs: Vec<AbsPath> = dir.lineage().map(|dir| AbsPath::new(&format!("{dir}/"))).collect();
        dirs.split_off(dirs.iter().rposition(is_root).unwrap_or(dirs.len() - 1))
    }

    fn home(&self) -> Option<AbsPath> {
        let person = self.view.person.as_ref()?;
        let named = person.env.get("CODEX_HOME").filter(|dir| !dir.is_empty());
        Some(named.map_or_else(|| person.home.join(".codex"), |dir| self.view.root.join(dir)))
    }

    /// The system's settings and the user's.
    fn outer_layers(&self) -> Layers {
        let dirs = self.view.managed.clone().into_iter().chain(self.home());
        Layers(dirs.filter_map(|dir| self.config(dir.join(path::file_name(CONFIG)))).collect())
    }

    /// It is never cut, and does not count towards the limit.
    fn user_file(&self) -> Option<Load> {
        let home = self.home()?;
        [OVERRIDE, INSTRUCTIONS].into_iter().map(|name| home.join(name)).find_map(|path| {
            let Resolved::File(real, _) = self.view.resolve(self.snapshot, &path) else { return None };
            let file = self.file(real);
            (!is_blank(&file.bytes)).then(|| Load { path, kept: file.bytes.len(), file, scope: Scope::User })
        })
    }

    fn read(&self, real: &AbsPath, limit: usize) -> Vec<u8> {
        match self.view.with_files(self.snapshot, |files| files.read(real)) {
            Some(Content::Bytes(bytes)) if bytes.len() <= limit => return bytes,
            Some(_) => {
                self.snapshot.faults().past_limit(limit, &format!("bytes in {}", self.view.show(real)))
            }
            None => {}
        }
        Vec::new()
    }

    fn file(&self, real: AbsPath) -> Arc<File> {
        let mut files = self.files.lock().unwrap_or_else(PoisonError::into_inner);
        let read = |real: &AbsPath| {
            let bytes = self.read(real, limits::FILE_BYTES as usize);
            Arc::new(File { real: real.clone(), bytes, tokens: OnceLock::new() })
        };
        files.entry(real).or_insert_with_key(read).clone()
    }

    fn config(&self, path: AbsPath) -> Option<Arc<ConfigFile>> {
        let mut configs = self.configs.lock().unwrap_or_else(PoisonError::into_inner);
        let parse = |path: &AbsPath| {
            let Resolved::File(real, _) = self.view.resolve(self.snapshot, path) else { return None };
            Some(Arc::new(ConfigFile::parse(
                path.clone(),
                decode(&self.read(&real, limits::SETTINGS_BYTES)).into(),
            )))
        };
        configs.entry(path).or_insert_with_key(parse).clone()
    }

    /// The directories of `world`'s snapshot where a launch can load something else than in their parent,
    /// sorted, with the root.
    pub fn launch_dirs(&self, world: &World) -> Vec<String> {
        let own = world.catalog().iter().chain(world.paths_outside_layout()).map(String::as_str);
        let holder = |path: &'_ str| {
            let dir = [INSTRUCTIONS, OVERRIDE, CONFIG].iter().find_map(|name| path.strip_suffix(name))?;
            (dir.is_empty() || dir.ends_with('/')).then(|| dir.trim_end_matches('/').to_owned())
        };
        let mut dirs: Vec<String> = own.filter_map(holder).chain([String::new()]).collect();
        let names = self.configured_names(&dirs);
        if !names.is_empty() {
            // Settings can name any file, so only then is the whole tree looked through.
            dirs.extend(self.snapshot.collect(self.snapshot.root(), &|dir, entries| {
                names
                    .iter()
                    .any(|name| entries.get(name).is_some())
                    .then(|| dir.path.to_string())
                    .into_iter()
                    .collect()
            }));
        }
        dirs.sort();
        dirs.dedup();
        dirs
    }

    /// Whether every launch in `world` takes just the `AGENTS.md` files on its way, up to the default limit.
    pub fn reads_only_agents_md(&self, world: &World) -> bool {
        let mut own = world.paths_outside_layout().iter().filter(|path| is_own_path(path.as_bytes()));
        let is_idle =
            |config: &Arc<ConfigFile>| config.keys.as_ref().is_ok_and(|keys| !keys.change_what_loads());
        self.view.person.is_none()
            && self.outer_layers().0.is_empty()
            && own.all(|path| {
                path.ends_with(CONFIG) && self.config(self.view.root.join(path)).iter().all(is_idle)
            })
    }

    /// The fallback names and markers that any settings give: the outer ones, or those in `dirs`.
    fn configured_names(&self, dirs: &[String]) -> Vec<String> {
        let own = dirs.iter().filter_map(|dir| self.config(self.view.root.join(dir).join(CONFIG)));
        let files: Vec<_> = self.outer_layers().0.into_iter().chain(own).collect();
        let keys = files.iter().filter_map(|file| file.keys.as_ref().ok());
        let names = keys
            .flat_map(|keys| keys.project_doc_fallback_filenames.iter().chain(&keys.project_root_markers));
        names.flatten().map(|name| name.trim().to_owned()).collect()
    }
}

fn is_blank(bytes: &[u8]) -> bool {
    lossy(bytes).trim().is_empty()
}
