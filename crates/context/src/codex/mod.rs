//! What OpenAI's Codex loads: one file from each directory between the root and the launch directory, until
//! a limit in bytes is reached. Nothing is imported, and a read adds nothing.
//!
//! This shares only the file system with the loader for Claude Code. `docs/codex.md` has the rules in prose.

mod config;
mod launch;

pub use config::{ConfigFile, Keys, Problem};
use config::{Layers, Trust};
pub use launch::{File, Launch, Load, Skip, Stop};

pub use crate::codex_names::is_own_path;
use crate::{
    World,
    codex_names::{CONFIG, DIR, INSTRUCTIONS, OVERRIDE},
    document::lossy,
    prelude::*,
};

/// Where an organisation's settings are.
pub const SYSTEM_DIR: &str = "/etc/codex";
pub const DEFAULT_LIMIT: usize = 32 * 1024;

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

    fn mounted(&self) -> Mounted<'a> {
        Mounted::new(self.snapshot, self.view)
    }

    /// Starts Codex in `dir`, whose links are resolved.
    pub fn launch(&self, dir: &AbsPath) -> Launch {
        let outer = self.outer_layers();
        let dirs = self.chain(dir, &outer);
        let main = self.view.main_worktree();
        let is_trusted = |dir: &&AbsPath| {
            self.view.person.is_none()
                || outer.trust([*dir, &dirs[0]].into_iter().chain(main)) == Some(Trust::Trusted)
        };
        let mut own: Vec<_> =
            dirs.iter().filter(is_trusted).filter_map(|dir| self.config(dir.join(CONFIG))).collect();
        let layers = Layers([&outer.0[..], &own].concat());
        let limit = layers.last(|keys| keys.project_doc_max_bytes).unwrap_or(DEFAULT_LIMIT);
        own.retain(|file| file.keys.as_ref().is_ok_and(Keys::change_what_loads));
        let mut launch = Launch { limit, trusted: own, ..Launch::default() };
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
            match (self.mounted().resolve(&path), &chosen) {
                (Resolved::File(real, _), None) => chosen = Some((path, self.file(real))),
                (Resolved::File(real, _), Some((first, file))) if real != file.real => {
                    launch.skips.push((path, Skip::HiddenBy(first.clone())));
                }
                (Resolved::BrokenLink, None) if self.mounted().loops(&path) => {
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
        let markers = outer.last(|keys| keys.project_root_markers.as_ref()).unwrap_or(&git);
        // A snapshot holds no `.git`.
        let is_root = |dir: &AbsPath| {
            markers.iter().any(|marker| match self.mounted().resolve(&dir.join(marker)) {
                Resolved::File(..) | Resolved::Dir(_) | Resolved::Special => true,
                _ => self.view.person.is_none() && marker == ".git" && *dir == self.view.root,
            })
        };
        let mut dirs: Vec<AbsPath> = dir.owned_lineage().collect();
        dirs.split_off(dirs.iter().rposition(is_root).unwrap_or(dirs.len() - 1))
    }

    fn home(&self) -> Option<AbsPath> {
        let person = self.view.person.as_ref()?;
        let named = person.env.get("CODEX_HOME").filter(|dir| !dir.is_empty());
        Some(named.map_or_else(|| person.home.join(DIR), |dir| self.view.root.join(dir)))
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
            let file = self.file(self.mounted().resolve(&path).into_file()?.0);
            (!is_blank(&file.bytes)).then(|| Load { path, kept: file.bytes.len(), file, scope: Scope::User })
        })
    }

    /// Nothing, if it cannot be read or is too large.
    fn read(&self, real: &AbsPath, limit: usize) -> Vec<u8> {
        self.mounted().read_within(real, limit, real).unwrap_or_default()
    }

    fn file(&self, real: AbsPath) -> Arc<File> {
        let read = |real: &AbsPath| {
            let bytes = self.read(real, limits::FILE_BYTES as usize);
            Arc::new(File { real: real.clone(), bytes, tokens: OnceLock::new() })
        };
        lock(&self.files).entry(real).or_insert_with_key(read).clone()
    }

    fn config(&self, path: AbsPath) -> Option<Arc<ConfigFile>> {
        let parse = |path: &AbsPath| {
            let (real, _) = self.mounted().resolve(path).into_file()?;
            let source = decode(&self.read(&real, limits::SETTINGS_BYTES)).into();
            Some(Arc::new(ConfigFile::parse(path.clone(), source)))
        };
        lock(&self.configs).entry(path).or_insert_with_key(parse).clone()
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
                let has_one = names.iter().any(|name| entries.get(name).is_some());
                Vec::from_iter(has_one.then(|| dir.path.to_string()))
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
    !bytes.iter().any(u8::is_ascii_graphic) && lossy(bytes).trim().is_empty()
}
