// The lists under the map: the fullest directories, the heaviest files, and all findings.

/* global el, button, number, percent, meter, paged, choice, findingList, band, tail */
/* exported rankings */

/**
 * @template T
 * @param {string[]} titles
 * @param {T[]} items
 * @param {(item: T) => Child[]} cells
 */
function ranking(titles, items, cells) {
  const body = el("tbody");
  const head = el(
    "tr",
    "",
    ...titles.map((text, at) => el("th", { scope: "col", class: at ? "number" : "" }, text)),
  );
  /** @param {T} item */
  const row = (item) =>
    el("tr", "", ...cells(item).map((cell, at) => el("td", at ? "number" : "wide", cell)));
  return paged(body, items, row, 30, el("table", "", el("thead", "", head), body));
}

/**
 * Directories that load the same files and have one budget form a row.
 * @param {Atlas} atlas
 * @param {Cost} cost
 * @param {Open} open
 */
function directoryRanking(atlas, cost, open) {
  const { depth } = atlas.data.directories;
  /** @type {Map<number, string>} */
  const filesOf = new Map();
  /** @type {Map<string, {dir: number, alike: number, share: number}>} */
  const groups = new Map();
  for (let dir = 0; dir < atlas.length; dir++) {
    const [context] = atlas.contexts(atlas.profile(dir), cost);
    const files =
      filesOf.get(context) ??
      atlas
        .loads(context, cost)
        .map(([file]) => file)
        .join();
    filesOf.set(context, files);
    const key = `${atlas.budget(dir, cost)}:${files}`;
    const group = groups.get(key) ?? { dir, alike: 0, share: atlas.share(dir, cost) };
    groups.set(key, group);
    group.alike++;
    if (depth[dir] < depth[group.dir]) group.dir = dir;
  }
  const rows = [...groups.values()].sort((a, b) => b.share - a.share || a.dir - b.dir);
  return ranking(
    ["Directory", "Directories alike", "Tokens", "Share of budget"],
    rows,
    ({ dir, alike, share }) => [
      button("link", () => open.directory(dir), tail(atlas.label(dir))),
      number(alike),
      number(atlas.tokens(dir, cost)),
      el("span", "gauge", share > 1 && el("span", "error", "▲"), percent(share), meter(share, band(share))),
    ],
  );
}

/**
 * Where there is history, a file weighs what it adds to the mean task. Otherwise, what it adds to all directories.
 * @param {Atlas} atlas
 * @param {Cost} cost
 * @param {Open} open
 */
function fileRanking(atlas, cost, open) {
  const [reach, { files, tasks }] = [atlas.reach(cost), atlas.data];
  const rows = files
    .map((file, index) => ({
      file,
      index,
      weight: file.tokens * (tasks ? (file.task_share ?? 0) : reach[index]),
    }))
    .filter(({ index, weight }) => reach[index] > 0 || weight > 0)
    .sort((a, b) => b.weight - a.weight || b.file.tokens * reach[b.index] - a.file.tokens * reach[a.index]);
  const weights = tasks ? ["Share of tasks", "Tokens in the mean task"] : ["Tokens × directories"];
  return ranking(
    ["File", "Tokens", cost === "launch" ? "Launches" : "Directories", ...weights],
    rows,
    ({ file, index, weight }) => [
      button("link", () => open.file(index), tail(file.path)),
      number(file.tokens),
      number(reach[index]),
      ...(tasks ? [percent(file.task_share ?? 0)] : []),
      el("span", "gauge", number(Math.round(weight)), meter(weight / rows[0].weight)),
    ],
  );
}

/** @param {Atlas} atlas @param {State} state @param {Go} go @param {Open} open */
function rankings(atlas, state, go, open) {
  const lists = {
    directories: () => directoryRanking(atlas, state.cost, open),
    files: () => fileRanking(atlas, state.cost, open),
    findings: () => findingList(atlas.data.findings, open),
  };
  let drawn = "";
  const body = el("div", "scroll");
  /** @type {[keyof lists, string][]} */
  const options = [
    ["directories", "Fullest directories"],
    ["files", "Heaviest files"],
    ["findings", `Findings (${number(atlas.data.findings.length)})`],
  ];
  const tabs = choice("List", options, (list) => go({ list }));
  function show() {
    if (drawn === state.list + state.cost) return;
    drawn = state.list + state.cost;
    tabs.show(state.list);
    body.replaceChildren(lists[state.list]());
    body.scrollTop = 0;
  }
  return {
    element: el(
      "section",
      { class: "card rankings", "aria-label": "Lists" },
      el("div", "bar", tabs.element),
      body,
    ),
    show,
  };
}
