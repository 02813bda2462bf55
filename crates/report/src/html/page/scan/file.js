// The panel of one instruction file: everywhere it loads, and what shortening it would save.

/* global el, button, number, count, percent, paged, prose, section, findingList, sectionRows */
/* exported filePanel, unloadedPanel */

const WITHHELD = {
  credentials: "Its name marks it as a file of credentials, so nothing from it is in this report.",
  personal: "It is a personal file, so its headings are not in this report.",
};

/**
 * The tops of the unbroken stretches of the tree that load a file, each with its size, largest first.
 * @param {Atlas} atlas
 * @param {boolean[]} loaders
 */
function stretches(atlas, loaders) {
  const sizes = loaders.map(Number);
  /** @type {[dir: number, size: number][]} */
  const tops = [];
  for (let dir = atlas.length - 1; dir >= 0; dir--) {
    if (!loaders[dir]) continue;
    if (loaders[atlas.parent[dir]]) sizes[atlas.parent[dir]] += sizes[dir];
    else tops.push([dir, sizes[dir]]);
  }
  return tops.sort((a, b) => b[1] - a[1] || a[0] - b[0]);
}

/** @param {Atlas} atlas @param {State} state @param {Go} go */
function whatIf(atlas, { file: index, cut }, go) {
  const { tokens } = atlas.data.files[index];
  const range = { min: 0, max: tokens, value: cut < 0 ? Math.ceil(tokens / 2) : Math.min(cut, tokens) };
  const slider = el("input", { type: "range", id: "cut", "aria-label": "Tokens to cut", ...range });
  const box = el("input", { type: "number", id: "cut-tokens", ...range });
  const body = el("tbody");
  const rows = /** @type {const} */ (["launch", "read"]).map((cost) => ({
    cost,
    directories: atlas.loaders(index, cost).filter(Boolean).length,
    after: atlas.savings(index, cost),
  }));
  function update() {
    body.replaceChildren(
      ...rows.map(({ cost, directories, after }) => {
        const { tokens: saved, over, mended } = after(slider.valueAsNumber);
        const figures = [
          number(directories),
          number(saved),
          over ? `${number(mended)} of ${number(over)}` : "none over",
        ];
        return el(
          "tr",
          "",
          el("th", { scope: "row" }, cost),
          ...figures.map((text) => el("td", "number", text)),
        );
      }),
    );
  }
  /** The slider keeps the figure whole and in range. @param {number} by @param {boolean} [isTyped] */
  function setCut(by, isTyped = false) {
    slider.valueAsNumber = by;
    if (!isTyped) box.value = slider.value;
    go({ cut: slider.valueAsNumber }, { run: "cut", isShown: true });
    update();
  }
  slider.addEventListener("input", () => setCut(slider.valueAsNumber));
  box.addEventListener("input", () => setCut(box.valueAsNumber || 0, true));
  box.addEventListener("change", () => (box.value = slider.value));
  update();
  const titles = ["Directories", "Tokens saved, summed over them", "Back within budget"];
  const head = el(
    "tr",
    "",
    el("td"),
    ...titles.map((text) => el("th", { scope: "col", class: "number" }, text)),
  );
  return {
    element: section(
      "What shortening it would save",
      el("div", "cut", el("label", { for: box.id }, "Cut"), box, "tokens", slider),
      el("table", { class: "savings", "aria-live": "polite" }, el("thead", "", head), body),
    ),
    cut: setCut,
  };
}

/** @param {Atlas} atlas @param {string[]} paths @param {Open} open */
function findingsIn(atlas, paths, open) {
  const findings = atlas.data.findings.filter((finding) =>
    [finding, ...finding.related].some((spot) => paths.includes(spot.path)),
  );
  return section("Findings", findingList(findings, open));
}

/** @param {string} kicker @param {string} directory @param {Go} go */
function fileTitle(kicker, directory, go) {
  const back = button("tool clip", () => go({ file: -1, path: "" }), `← ${directory}`);
  return el("div", "title", el("p", "kicker", kicker), back);
}

/**
 * The panel of a path that a finding or an import names, and that no directory loads.
 * @param {Atlas} atlas @param {State} state @param {Go} go @param {Open} open
 * @returns {Child[]}
 */
function unloadedPanel(atlas, { path, dir }, go, open) {
  const { skips, reasons } = atlas.data;
  const why = skips.filter(([skipped]) => skipped === path).map(([, reason]) => reasons[reason]);
  const home = atlas.home(path);
  return [
    fileTitle(why.length > 0 ? "File · does not load" : "File", atlas.name(dir), go),
    el("h2", "", path),
    el(
      "p",
      "dim",
      "It is part of no launch or read in this report. It is under ",
      button("link path", () => open.directory(home), atlas.label(home)),
    ),
    why.length > 0 &&
      section(
        "Why",
        paged(el("ul", "plain"), why, (reason) => el("li", "", ...prose(reason, open.link)), 10),
      ),
    findingsIn(atlas, [path], open),
  ];
}

/** @param {NonNullable<InstructionFile["moves"]>} moves */
function suggestedMoves(moves) {
  const items = moves.map(({ heading, tokens, to, evidence }) =>
    el(
      "li",
      "",
      el("b", "", heading || "The whole file"),
      ` (${count(tokens, "token")}) to ${to}`,
      el("div", "dim", `Evidence: ${evidence}`),
    ),
  );
  const next = el("p", "empty", el("code", "", "ctxgate slim --plan plan.toml"), " writes these as a plan.");
  return section("Could leave the launch", el("div", "", el("ul", "plain", ...items), next));
}

/** @param {Atlas} atlas @param {State} state @param {Go} go @param {Open} open @returns {Child[]} */
function filePanel(atlas, state, go, open) {
  const { file: index, cost, dir } = state;
  const file = atlas.data.files[index];
  const { tasks } = atlas.data;
  const savings = whatIf(atlas, state, go);
  const tops = stretches(atlas, atlas.loaders(index, cost));
  const places = paged(
    el("ul", "places"),
    tops,
    ([top, size]) => {
      const name = button("link path", () => open.directory(top), atlas.label(top));
      return el("li", "", name, size > 1 && el("span", "dim", `and ${number(size - 1)} below`));
    },
    12,
  );
  const links = atlas.data.links.filter(([, target]) => target === index).map(([path]) => path);
  return [
    fileTitle(`File · ${file.scope}`, atlas.name(dir), go),
    el("h2", "", file.path),
    links.length > 0 &&
      el("p", "dim", "Linked from", ...links.flatMap((link) => [" ", el("code", "", link)])),
    file.patterns.length > 0 &&
      el("p", "dim", "Scoped to", ...file.patterns.flatMap((pattern) => [" ", el("code", "", pattern)])),
    el("p", "total", el("b", "", number(file.tokens)), el("span", "dim", "tokens each time it loads")),
    tasks &&
      el(
        "p",
        "dim",
        `It loads in ${percent(file.task_share ?? 0)} of the last ${count(tasks.commits, "task")}.`,
      ),
    savings.element,
    file.moves && suggestedMoves(file.moves),
    section(
      "Costliest sections",
      file.withheld
        ? el("p", "empty", WITHHELD[file.withheld])
        : el(
            "div",
            "",
            sectionRows(file, Infinity, savings.cut),
            el("p", "empty", "Choose one to try cutting it."),
          ),
    ),
    section(
      cost === "launch" ? "Loads at launch in" : "Is loaded after a read in",
      tops.length > 0 ? places : el("p", "empty", "No directory of this report."),
    ),
    findingsIn(atlas, [file.path, ...links], open),
  ];
}
