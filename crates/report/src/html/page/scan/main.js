// The page of `scan`: holds what is chosen, keeps it in the address, and has the parts show it.

/* global el, button, number, count, choice, stat, mount, embedded, tally, prose, tail, reveal, record */
/* global Atlas, Treemap, address, addressed, searchBox, directoryPanel, filePanel, unloadedPanel, rankings */

/**
 * Changes the view. For `run`, see `record`. `isShown` says that the page already shows the change.
 * @typedef {(change: Partial<State>, how?: {run?: string, isShown?: boolean}) => void} Go
 */

/**
 * The ways to choose something and bring its details into view.
 * @typedef {object} Open
 * @property {(dir: number, cost?: Cost) => void} directory
 * @property {(file: number) => void} file
 * @property {(path: string) => void} path Of a file or a link, whether it loads or not.
 * @property {Link} link
 * @property {(finding: Finding, row?: CostRow) => void} locate
 */

/**
 * @param {Atlas} atlas
 * @param {State} state
 * @param {(change: Partial<State>) => void} choose
 * @param {Treemap} map
 * @returns {Open}
 */
function openers(atlas, state, choose, map) {
  /** @type {Open} */
  const open = {
    directory: (dir, cost = state.cost) =>
      choose({ dir, cost, read: 0, file: -1, path: "", ...map.zoomFor(dir) }),
    // A scoped rule would leave the map of launches blank.
    file: (file) =>
      choose({ file, path: "", cost: atlas.loaders(file, "launch").includes(true) ? state.cost : "read" }),
    path(path) {
      const file = atlas.fileByPath.get(path);
      return file === undefined ? choose({ file: -1, path }) : open.file(file);
    },
    link(path, text) {
      const dir = atlas.dirByPath.get(path.replace(/\/$/, ""));
      if (dir !== undefined) return button("link path", () => open.directory(dir), text);
      const isKnown = atlas.fileByPath.has(path) || atlas.unloaded.has(path);
      return isKnown && button("link path", () => open.path(path), text);
    },
    locate(finding, row = finding.contexts?.at(0)) {
      if (row) return open.directory(atlas.home(row.directory), row.context);
      const files = new Set(
        [finding, ...finding.related].flatMap(({ path }) => atlas.fileByPath.get(path) ?? []),
      );
      // A file's own panel lists its directories, and marks them on the map.
      if (files.size === 1) return open.file([...files][0]);
      for (const cost of /** @type {const} */ (["launch", "read"])) {
        const loaders = [...files].map((file) => atlas.loaders(file, cost));
        const dir = atlas.paths.findIndex((_, at) => loaders.every((loads) => loads[at]));
        if (files.size > 0 && dir >= 0) return open.directory(dir, cost);
      }
      return open.directory(atlas.home(finding.path));
    },
  };
  return open;
}

/** @param {Atlas} atlas @param {Open} open */
function scanStats(atlas, open) {
  const { findings, files, tasks } = atlas.data;
  const dirs = [...atlas.paths.keys()];
  const costliest = /** @type {const} */ (["launch", "read"]).map((cost) => {
    const dir = dirs.reduce((best, at) => (atlas.tokens(at, cost) > atlas.tokens(best, cost) ? at : best));
    const link = button("link", () => open.directory(dir, cost), tail(atlas.label(dir)));
    return stat(`Costliest ${cost}`, number(atlas.tokens(dir, cost)), link, atlas.share(dir, cost) > 1);
  });
  const over = dirs.filter((dir) => atlas.share(dir, "launch") > 1 || atlas.share(dir, "read") > 1).length;
  return [
    stat("Directories", number(atlas.length), count(files.length, "instruction file")),
    ...costliest,
    ...(tasks
      ? [
          stat(
            `Median of ${count(tasks.commits, "task")}`,
            number(tasks.median),
            `9 in 10 within ${number(tasks.p90)}`,
          ),
        ]
      : []),
    stat("Over budget", number(over), "directories", over > 0),
    stat("Findings", number(findings.length), tally(findings), findings[0]?.level === "error"),
  ];
}

function scanPage() {
  const atlas = new Atlas(/** @type {ScanData} */ (embedded()));
  const state = addressed(atlas);
  const panel = el("aside", { class: "card panel", tabindex: -1, "aria-label": "Details" });

  /** @type {Go} */
  const go = (change, { run, isShown } = {}) => {
    const before = address(atlas, state);
    if ((change.dir ?? state.dir) !== state.dir) state.read = 0;
    if ((change.file ?? state.file) !== state.file) state.cut = -1;
    Object.assign(state, change, { notice: "" });
    if (!isShown) show();
    record(before, address(atlas, state), run);
  };
  /** @param {Partial<State>} change */
  function choose(change) {
    go(change);
    reveal(panel);
  }
  const map = new Treemap(atlas, state, go, () => reveal(panel));
  const open = openers(atlas, state, choose, map);
  const lists = rankings(atlas, state, go, open);
  const search = searchBox(atlas, state, open, () => map.element.focus({ preventScroll: true }));
  /** @type {[Cost, string][]} */
  const kinds = [
    ["launch", "Launch"],
    ["read", "Read"],
  ];
  const costs = choice("Cost", kinds, (cost) => go({ cost }));

  function show() {
    const focused = document.activeElement;
    costs.show(state.cost);
    map.show();
    lists.show();
    const parts = (state.path ? unloadedPanel : state.file < 0 ? directoryPanel : filePanel)(
      atlas,
      state,
      go,
      open,
    );
    const notice = state.notice && el("p", { class: "notice", role: "alert" }, ...prose(state.notice));
    panel.replaceChildren(el("div", "", notice, ...parts));
    panel.scrollTop = 0;
    // Whoever uses the keyboard must not be thrown back to the top of the page.
    if (focused && !focused.isConnected)
      (document.getElementById(focused.id) ?? panel).focus({ preventScroll: true });
  }

  addEventListener("popstate", () => {
    Object.assign(state, addressed(atlas));
    show();
  });
  addEventListener("keydown", (event) => {
    const isTyping =
      event.target instanceof Element && event.target.matches("select, input:not([type=range])");
    if (isTyping || event.altKey || event.ctrlKey || event.metaKey) return;
    const key = event.key.toLowerCase();
    if (key === "/") search.input.select();
    else if (key === "l" || key === "r") go({ cost: key === "l" ? "launch" : "read" });
    else if (key === "escape" && (state.file >= 0 || state.path)) go({ file: -1, path: "" });
    else if (key === "escape") map.leave();
    else return;
    event.preventDefault();
  });

  const { name, top, personal } = atlas.data;
  const keys = "Arrows move · Enter or double-click zooms · Esc closes a file or zooms out";
  mount(
    {
      command: "scan",
      title: top === "." ? name : `${name}/${top}`,
      remark: personal
        ? "Personal view: what loads on one machine"
        : "Team view: what the repository itself loads",
      stats: scanStats(atlas, open),
    },
    el(
      "section",
      { class: "card atlas", "aria-label": "Map" },
      el("div", "bar", costs.element, map.trail, search.element),
      map.element,
      el("div", "bar foot", map.legend, el("p", { id: "keys", class: "dim" }, keys)),
    ),
    panel,
    lists.element,
  );
  show();
  if (state.notice) reveal(panel);
}

scanPage();
