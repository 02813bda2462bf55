// Findings, as every page shows them.

/* global el, button, count, number, signed, prose, paged */
/* exported MARKS, tally, costRow, findingList */

/** Each level has a shape of its own, so that none is told by colour alone. */
const MARKS = { error: "▲", warning: "◆", note: "●", fixed: "✓" };
const COST_ROWS = 5;
/** So many findings of one check in one file are folded into a group. */
const GROUP = 4;
/** A list of so many findings gets a filter. */
const FILTER = 8;

/** `2 errors, 1 warning`. @param {Finding[]} findings */
function tally(findings) {
  const counts = ["error", "warning", "note"].flatMap((level) => {
    const n = findings.filter((finding) => finding.level === level).length;
    return n ? [count(n, level)] : [];
  });
  return counts.join(", ") || "none";
}

/**
 * @typedef {object} FindingOptions
 * @property {boolean} [isFixed]
 * @property {Link} [link]
 * @property {(finding: Finding, row?: CostRow) => void} [locate] Shows where a finding, or one of its costs, applies.
 */

/** @param {CostRow} row @param {() => void} [locate] */
function costRow({ directory, context, before, after, budget, below }, locate) {
  const change = before === undefined ? "" : ` (${signed(after - before)})`;
  const room = after > budget ? `${number(after - budget)} over` : `${number(budget - after)} left`;
  const figures = `: ${context} ${number(after)}${change}, ${room}`;
  const text = directory === "." ? "the root" : directory;
  const name = locate ? button("link path", locate, text) : el("code", "", text);
  return el("li", "", name, below > 0 && ` and ${number(below)} below it`, figures);
}

/** @param {Finding} finding @param {FindingOptions} options */
function findingItem(finding, { isFixed, link, locate }) {
  const kind = isFixed ? "fixed" : finding.level;
  const { contexts = [], notes = [], worktrees = [] } = finding;
  const spots = [finding, ...finding.related].map(({ path, line, label }) => {
    const text = `${path}:${line}`;
    return el("li", "", link?.(path, text) || el("code", "", text), ...prose(label ? ` ${label}` : "", link));
  });
  const reach = worktrees.length > 1 ? count(worktrees.length, "worktree") : finding.branch;
  const directories = finding.directories > 0 && count(finding.directories, "directory");
  const rows = paged(
    el("ul"),
    contexts,
    (row) => costRow(row, locate && (() => locate(finding, row))),
    COST_ROWS,
  );
  return el(
    "li",
    "finding",
    el(
      "p",
      "heading",
      el("span", `level ${kind}`, `${MARKS[kind]} ${kind}`),
      el("code", "", finding.check),
      locate && directories
        ? button("link reach", () => locate(finding), directories)
        : el("span", "dim reach", reach ?? directories),
    ),
    el("p", "message", ...prose(finding.message, link)),
    el(
      "ul",
      "details",
      ...spots,
      ...notes.map((note) => el("li", "", ...prose(note, link))),
      contexts.length > 0 && el("li", "", rows),
    ),
    !isFixed && finding.help && el("p", "help", el("b", "", "Help: "), ...prose(finding.help, link)),
  );
}

/** Findings of one check in one file, folded. @param {Finding[]} group @param {FindingOptions} options */
function groupItem(group, options) {
  const [{ level, check, path }] = group;
  const kind = options.isFixed ? "fixed" : level;
  const summary = el(
    "summary",
    "",
    el("span", `level ${kind}`, `${MARKS[kind]} ${number(group.length)}`),
    " ",
    el("code", "", check),
    " in ",
    el("span", "path", path),
  );
  const items = paged(el("ul", "findings"), group, (finding) => findingItem(finding, options), 20);
  return el("li", "finding group", el("details", "", summary, items));
}

/** @param {Finding[]} findings @param {FindingOptions} options */
function groupedList(findings, options) {
  if (findings.length === 0) return el("p", "empty", "No findings.");
  const groups = Map.groupBy(findings, ({ level, check, path }) => `${level} ${check} ${path}`);
  const items = [...groups.values()].flatMap((group) =>
    group.length < GROUP ? group.map((one) => [one]) : [group],
  );
  /** @param {Finding[]} item */
  const render = (item) => (item.length > 1 ? groupItem(item, options) : findingItem(item[0], options));
  return paged(el("ul", "findings"), items, render, 20);
}

/** @param {Finding[]} findings @param {FindingOptions} [options] */
function findingList(findings, options = {}) {
  const list = el("div", "", groupedList(findings, options));
  if (findings.length < FILTER) return list;
  const checks = [...Map.groupBy(findings, ({ check }) => check)];
  const menu = el(
    "select",
    { "aria-label": "Check" },
    el("option", "", `All checks (${number(findings.length)})`),
    ...checks.map(([check, { length }]) => el("option", "", `${check} (${number(length)})`)),
  );
  const box = el("input", {
    type: "search",
    placeholder: "Filter findings",
    "aria-label": "Filter findings",
  });
  const filters = el("div", "filters", menu, box);
  filters.addEventListener("input", () => {
    const words = box.value.toLowerCase().split(/\s+/);
    const matching = (checks[menu.selectedIndex - 1]?.[1] ?? findings).filter((finding) => {
      const { level, check, path, message, worktrees = [] } = finding;
      const text = [level, check, path, message, finding.branch, ...worktrees].join(" ").toLowerCase();
      return words.every((word) => text.includes(word));
    });
    list.replaceChildren(groupedList(matching, options));
  });
  return el("div", "", filters, list);
}
