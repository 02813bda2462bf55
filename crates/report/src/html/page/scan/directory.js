// The panel of one directory: what it loads and why, what it does not, and the findings.

/* global el, button, number, count, percent, prose, meter, paged, section, tally, findingList */
/* exported sectionRows, directoryPanel */

const SERIES = 6;
const TOP_SECTIONS = 3;

/**
 * @param {InstructionFile} file
 * @param {number} limit
 * @param {(tokens: number) => void} [choose]
 */
function sectionRows(file, limit, choose) {
  const rows = file.sections.slice(0, limit).map(([heading, line, tokens]) => {
    const text = heading || "(above the first heading)";
    const title = { class: choose ? "link clip" : "clip", title: `${text}, line ${line}` };
    const name = choose ? button(title, () => choose(tokens), text) : el("span", title, text);
    return el("li", "", name, meter(tokens / file.tokens), el("span", "number", number(tokens)));
  });
  return el("ul", "sections", ...rows);
}

/**
 * Each part bears the number of its file in the list.
 * @param {InstructionFile[]} files
 * @param {number} tokens
 * @param {number} budget
 * @param {(at: number) => void} choose
 */
function stackedBar(files, tokens, budget, choose) {
  const scale = Math.max(tokens, budget, 1);
  const parts = files.map((file, at) => {
    const title = `${at + 1}. ${file.path}: ${number(file.tokens)} tokens`;
    const part = el(
      "span",
      { class: `series${at % SERIES}`, title },
      file.tokens / scale > (at < 9 ? 0.035 : 0.055) && `${at + 1}`,
    );
    part.style.width = `${(file.tokens / scale) * 100}%`;
    part.addEventListener("click", () => choose(at));
    return part;
  });
  const limit = el(
    "span",
    budget / scale < 0.3 ? "limit early" : "limit",
    el("span", "", `budget ${number(budget)}`),
  );
  limit.style.left = `${(budget / scale) * 100}%`;
  const label = `${count(files.length, "file")}, ${number(tokens)} of ${number(budget)} tokens`;
  return el("div", { class: "stack", role: "img", "aria-label": label }, el("div", "", ...parts), limit);
}

/** @param {Atlas} atlas @param {Load} load @param {number} at @param {string} when @param {Open} open */
function loadItem({ data }, [index, reason, depth], at, when, open) {
  const file = data.files[index];
  const patterns = file.patterns.length > 0 && !data.reasons[reason].startsWith("imported");
  const item = el(
    "li",
    "load",
    el("span", `ordinal series${at % SERIES}`, `${at + 1}`),
    button("link path", () => open.file(index), file.path),
    el("b", "number", number(file.tokens)),
    el(
      "p",
      "why",
      file.scope !== "project" && el("span", "tag", file.scope),
      when,
      ...prose(data.reasons[reason], open.link),
      ...(patterns ? file.patterns.slice(0, 6).flatMap((pattern) => [" ", el("code", "", pattern)]) : []),
      patterns && file.patterns.length > 6 && " …",
    ),
    file.sections.length > 1 && sectionRows(file, TOP_SECTIONS),
  );
  item.style.marginLeft = `${depth * 14}px`;
  return item;
}

/** @param {Atlas} atlas @param {State} state @param {Go} go */
function readPicker(atlas, { dir, read }, go) {
  const options = atlas.profile(dir)[3].map((context, nth) => {
    const name = atlas.cause(dir, nth) || "a file that no narrower rule matches";
    return el(
      "option",
      { selected: nth === read ? "" : undefined },
      `${name} (${number(atlas.data.contexts[context][0])})`,
    );
  });
  if (options.length === 1) return el("p", "dim", "After starting at the root and reading any file here.");
  const select = el("select", { id: "read" }, ...options);
  select.addEventListener("change", () => go({ read: select.selectedIndex }));
  return el("label", "picker dim", "After starting at the root and reading", select);
}

/**
 * @param {Atlas} atlas
 * @param {[path: string, reason: number][]} skips
 * @param {number[]} waiting
 * @param {Cost} cost
 * @param {Open} open
 */
function notLoaded({ data }, skips, waiting, cost, open) {
  if (skips.length + waiting.length === 0) return el("p", "empty", "Nothing on the way here is left out.");
  const skipped = paged(
    el("ul", "plain"),
    skips,
    ([path, reason]) =>
      el("li", "", open.link(path, path), el("p", "why", ...prose(data.reasons[reason], open.link))),
    10,
  );
  const rules = paged(
    el("ul", "plain"),
    waiting,
    (index) => {
      const { path, patterns } = data.files[index];
      const why = el("p", "why", ...patterns.flatMap((pattern) => [el("code", "", pattern), " "]));
      return el(
        "li",
        "",
        button("link path", () => open.file(index), path),
        why,
      );
    },
    10,
  );
  const state = cost === "launch" ? "waiting for a read that matches" : "that this read does not match";
  const summary = el("summary", "", `${count(waiting.length, "scoped rule")} ${state}`);
  return el("div", "", skipped, waiting.length > 0 && el("details", "", summary, rules));
}

/**
 * The findings about this directory's cost, those that lie in it, and those whose files all meet here.
 * @param {Atlas} atlas
 * @param {State} state
 * @param {Set<string>} present The paths that its context loads or skips.
 */
function findingsAt(atlas, { dir, cost }, present) {
  const path = atlas.paths[dir];
  /** @param {CostRow} row */
  const covers = ({ directory, context, after, budget }) =>
    context === cost &&
    after === atlas.tokens(dir, cost) &&
    budget === atlas.budget(dir, cost) &&
    (directory === "." || `${path}/`.startsWith(`${directory}/`));
  return atlas.data.findings.filter((finding) => {
    if (finding.contexts) return finding.contexts.some(covers);
    const paths = [finding, ...finding.related].map((spot) => spot.path);
    const known = paths.filter((one) => atlas.fileByPath.has(one) || present.has(one));
    if (known.length > 0) return known.every((one) => present.has(one));
    return (finding.path.replace(/(^|\/)(\.claude\/.*|[^/]*)$/, "") || ".") === path;
  });
}

/** What the lists of skills, commands and subagents add to a launch. @param {Profile} profile @param {number} tokens */
function listings([, , , , listing, budget], tokens) {
  const isOver = budget !== null && listing > budget;
  return el(
    "p",
    "listings",
    el("b", isOver ? "error" : "", isOver && "▲ ", `+ ${number(listing)}`),
    budget !== null && ` of ${number(budget)}`,
    " for the listings of skills, commands and subagents: ",
    el("b", "", number(tokens + listing)),
    " in all",
  );
}

/** A long list of files pushes the later parts out of sight. @param {string} text @param {HTMLElement} to */
function jump(text, to) {
  to.tabIndex = -1;
  return button("link", () => to.focus(), `${text} ↓`);
}

/** @param {Atlas} atlas @param {State} state @param {Go} go @param {Open} open @returns {Child[]} */
function directoryPanel(atlas, state, go, open) {
  const [{ data }, { dir, cost }] = [atlas, state];
  const context = atlas.contexts(atlas.profile(dir), cost)[cost === "read" ? state.read : 0];
  const [tokens, , ownSkips, more] = data.contexts[context];
  const [budget, loads] = [atlas.budget(dir, cost), atlas.loads(context, cost)];
  const files = loads.map(([file]) => data.files[file]);
  const loaded = new Set(files.map((file) => file.path));
  // What the read says of a file comes last, and so replaces what the launch said.
  const allSkips = [...(cost === "read" ? data.contexts[0][2] : []), ...ownSkips].map((at) => data.skips[at]);
  const skips = [...new Map(allSkips)].filter(([path]) => !loaded.has(path));
  const links = data.links.filter(([, file]) => loaded.has(data.files[file].path));
  const present = new Set([...loaded, ...[...skips, ...links].map(([path]) => path)]);
  const refusal = typeof more === "string" && more;
  const rules = typeof more === "number" ? data.rules[more] : [];
  const waiting = rules.filter((file) => !present.has(data.files[file].path));
  const atLaunch = cost === "read" ? data.contexts[0][1].length : 0;
  const verdict = tokens > budget ? `▲ ${number(tokens - budget)} over` : `${number(budget - tokens)} left`;
  const canZoom = atlas.size[dir] > 1 && dir !== state.zoom;
  const findings = findingsAt(atlas, state, present);
  const leftOut = section("Does not load", notLoaded(atlas, skips, waiting, cost, open));
  const found = section("Findings", findingList(findings, open));
  return [
    el(
      "div",
      "title",
      el("p", "kicker", `Directory · ${cost} context`),
      canZoom && button("tool", () => go({ zoom: dir, page: 0 }), "Zoom in"),
    ),
    el("h2", "", atlas.label(dir)),
    cost === "read" ? readPicker(atlas, state, go) : el("p", "dim", "When Claude Code starts here."),
    refusal && el("p", "warning", "◆ The read loads nothing: ", ...prose(refusal)),
    el(
      "p",
      "total",
      el("b", "", number(tokens)),
      el("span", "dim", `tokens, ${percent(tokens / budget || 0)} of the budget`),
      el("span", tokens > budget ? "level error" : "level fixed", verdict),
    ),
    stackedBar(files, tokens, budget, (at) => open.file(loads[at][0])),
    cost === "launch" && atlas.profile(dir)[4] > 0 && listings(atlas.profile(dir), tokens),
    el(
      "p",
      "jumps",
      el("span", "dim", count(loads.length, "file")),
      skips.length > 0 && jump(`${number(skips.length)} kept from loading`, leftOut),
      findings.length > 0 && jump(tally(findings), found),
    ),
    section(
      "Loads, in this order",
      loads.length === 0
        ? el("p", "empty", "No instructions load here.")
        : paged(el("ol", "loads"), loads, (load, at) =>
            loadItem(atlas, load, at, at < atLaunch ? "at launch: " : "", open),
          ),
    ),
    leftOut,
    found,
  ];
}
