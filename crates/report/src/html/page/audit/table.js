// The worktrees side by side: a row for each, with all bars on one scale.

/* global el, button, number, signed, meter, tail, sortingHead, MARKS */
/* exported worktreeTable */

/**
 * @typedef {object} Column
 * @property {string} title
 * @property {(worktree: Worktree) => string | number} key Text sorts upward, and numbers downward.
 * @property {(worktree: Worktree) => Child} cell
 * @property {string} kind
 */

/** @param {Worktree[]} worktrees @param {(worktree: Worktree) => void} choose @returns {Column[]} */
function worktreeColumns(worktrees, choose) {
  const baseline = worktrees.find((worktree) => worktree.costs)?.costs;
  const most = worktrees.reduce((max, { costs }) => Math.max(max, costs?.max_launch_tokens ?? 0), 1);
  /** @param {string} title @param {"root_launch_tokens" | "max_launch_tokens"} field @returns {Column} */
  const cost = (title, field) => ({
    title,
    kind: "number",
    key: ({ costs }) => costs?.[field] ?? -1,
    cell({ costs, state }) {
      if (!costs || !baseline) return field === "root_launch_tokens" && el("span", "clip error lost", state);
      const change = costs[field] - baseline[field];
      const difference = el("span", "change", change !== 0 && signed(change));
      return el("span", "gauge", number(costs[field]), meter(costs[field] / most), difference);
    },
  });
  /** @param {string} title @param {"error" | "warning"} level @returns {Column} */
  const found = (title, level) => ({
    title,
    kind: "number",
    key: (worktree) => worktree[`${level}s`],
    cell(worktree) {
      const n = worktree[`${level}s`];
      return n ? el("span", level, `${MARKS[level]} ${number(n)}`) : el("span", "dim", "0");
    },
  });
  /** Worktrees tend to share a long way to them, and to differ in the last name. @param {Worktree} worktree */
  const name = ({ path }) => (path === "." ? ". (this one)" : path.slice(path.lastIndexOf("/") + 1));
  return [
    {
      title: "Worktree",
      kind: "half",
      key: name,
      cell: (worktree) => button("link", () => choose(worktree), tail(name(worktree))),
    },
    {
      title: "Branch",
      kind: "half",
      key: ({ status }) => status,
      cell: ({ status, costs }) =>
        costs ? tail(status) : el("span", { class: "clip error", title: status }, "✕ ", status),
    },
    cost("Root launch", "root_launch_tokens"),
    cost("Costliest launch", "max_launch_tokens"),
    found("Errors", "error"),
    found("Warnings", "warning"),
  ];
}

/**
 * The main worktree, then those that stand out from it, so that they are on the first screen of many.
 * @param {Worktree[]} worktrees
 */
function unusualFirst([main, ...others]) {
  if (!main) return [];
  const base = [main, ...others].find(({ costs }) => costs)?.costs;
  /** @param {Worktree} worktree */
  const distance = ({ costs }) =>
    costs && base
      ? Math.abs(costs.max_launch_tokens - base.max_launch_tokens) +
        Math.abs(costs.root_launch_tokens - base.root_launch_tokens)
      : 0;
  others.sort(
    (a, b) =>
      Number(!b.costs) - Number(!a.costs) ||
      b.errors - a.errors ||
      distance(b) - distance(a) ||
      b.warnings - a.warnings,
  );
  return [main, ...others];
}

/** @param {Worktree[]} worktrees @param {(worktree: Worktree) => void} choose */
function worktreeTable(worktrees, choose) {
  const columns = worktreeColumns(worktrees, choose);
  const rows = unusualFirst(worktrees).map((worktree) => {
    const element = el("tr", "", ...columns.map(({ kind, cell }) => el("td", kind, cell(worktree))));
    return { worktree, element };
  });
  const body = el("tbody", "", ...rows.map((row) => row.element));
  const heads = columns.map(({ title, kind }, at) => sortingHead(title, kind, () => sort(at)));

  /** @param {number} by */
  function sort(by) {
    const { key, kind } = columns[by];
    const isUpward = heads[by].ariaSort ? heads[by].ariaSort === "descending" : kind !== "number";
    heads.forEach((head, at) => (head.ariaSort = at !== by ? null : isUpward ? "ascending" : "descending"));
    const sorted = rows.toSorted((a, b) => {
      const [x, y] = [key(a.worktree), key(b.worktree)];
      const order =
        typeof x === "number" ? x - Number(y) : x.localeCompare(String(y), "en", { numeric: true });
      return isUpward ? order : -order;
    });
    body.replaceChildren(...sorted.map((row) => row.element));
  }

  body.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step) return;
    event.preventDefault();
    const links = [...body.querySelectorAll("tr:not([hidden]) button")];
    const next = links[links.findIndex((link) => link === event.target) + step];
    if (!(next instanceof HTMLElement)) return;
    next.focus();
    next.click();
  });
  return { element: el("table", "", el("thead", "", el("tr", "", ...heads)), body), rows };
}
