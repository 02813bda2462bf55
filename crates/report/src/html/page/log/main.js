// The page of `log`: the chart, the list of commits, and what the chosen one did.

/* global el, button, number, count, signed, percent, prose, paged, choice, stat, section, mount, embedded */
/* global MARKS, findingList, costRow, verdictOf, riseOf, Chart */
/* global addressParts, record, reveal, sortingHead, fileChanges */

/** @param {Commit} commit */
function isRegression(commit) {
  return verdictOf(commit) === "error" || verdictOf(commit) === "warning";
}

/** @param {Commit} commit */
function commitPanel(commit) {
  const { id, date, subject, before, max_launch_tokens: tokens, launch_budget: budget, notes = [] } = commit;
  const change = tokens === before ? "unchanged" : signed(tokens - before);
  return el(
    "div",
    "",
    el("p", "kicker", `Commit · ${date}`),
    el("h2", "", subject),
    el("p", "dim path", id),
    el(
      "p",
      "total",
      el("b", "", number(tokens)),
      el("span", "dim", `tokens at the costliest launch, ${percent(tokens / budget || 0)} of the budget`),
      el("span", `level ${tokens > before ? "warning" : "note"}`, change),
    ),
    ...notes.map((note) => el("p", "", "Note: ", ...prose(note))),
    commit.files.length > 0 &&
      section(
        "Files that changed in cost",
        fileChanges(commit.files, { came: "now loads", went: "no longer loads" }),
      ),
    commit.directories.length > 0 &&
      section(
        "Directories that grew",
        paged(el("ul", "details"), commit.directories, (row) => costRow(row), 5),
      ),
    commit.findings.length > 0
      ? section("Made worse", findingList(commit.findings))
      : el("p", "part dim", "No check objects to this commit."),
    commit.fixed.length > 0 && section("Fixed", findingList(commit.fixed, { isFixed: true })),
  );
}

/** @param {Commit} commit @param {() => void} choose */
function commitRow(commit, choose) {
  const change = riseOf(commit);
  const marks = /** @type {const} */ (["error", "warning", "note", "fixed"]).map((kind) => {
    const { length } =
      kind === "fixed" ? commit.fixed : commit.findings.filter(({ level }) => level === kind);
    const label = kind === "fixed" ? `${length} fixed` : count(length, kind);
    return (
      length > 0 &&
      el("span", { class: kind, title: label, role: "img", "aria-label": label }, ` ${MARKS[kind]} ${length}`)
    );
  });
  return el(
    "tr",
    { "data-id": commit.id },
    el("td", "path", commit.id.slice(0, 9)),
    el("td", "dim", commit.date),
    el("td", "wide", button("link clip", choose, commit.subject || "(no subject)")),
    el("td", "number", number(commit.max_launch_tokens)),
    el("td", "number", change !== 0 && signed(change)),
    el("td", "number", ...marks),
  );
}

/** @param {Commit[]} commits @param {(at: number) => void} choose */
function logStats(commits, choose) {
  const [first, last] = [commits[0], commits[commits.length - 1]];
  const [tokens, regressions] = [last.max_launch_tokens, commits.filter(isRegression).length];
  const errors = commits.filter((commit) => verdictOf(commit) === "error").length;
  /** @param {(commit: Commit) => number} value */
  const highest = (value) =>
    commits.reduce((best, commit, at) => (value(commit) > value(commits[best]) ? at : best), 0);
  const [peak, rise] = [highest((commit) => commit.max_launch_tokens), highest(riseOf)];
  /** @param {number} at */
  const link = (at) =>
    button("link clip", () => choose(at), `${commits[at].id.slice(0, 7)} ${commits[at].subject}`);
  const { max_launch_tokens: most, launch_budget: budget } = commits[peak];
  return [
    stat("Commits", number(commits.length), `${first.date} to ${last.date}`),
    stat("Costliest launch, at its peak", number(most), link(peak), most > budget),
    stat(
      "At the last commit",
      number(tokens),
      `${signed(tokens - first.before)}; the budget is ${number(last.launch_budget)}`,
      tokens > last.launch_budget,
    ),
    stat(
      "Largest rise",
      signed(Math.max(0, riseOf(commits[rise]))),
      riseOf(commits[rise]) > 0 ? link(rise) : "none",
    ),
    stat("Regressions", number(regressions), `${count(errors, "commit")} with errors`, errors > 0),
    stat(
      "Fixes",
      number(commits.filter((commit) => commit.fixed.length > 0).length),
      `${count(commits.flatMap(({ fixed }) => fixed).length, "finding")} mended`,
    ),
  ];
}

/** @type {Record<string, (commit: Commit) => boolean>} */
const FILTERS = {
  changes: (commit) =>
    riseOf(commit) !== 0 || commit.files.length > 0 || Boolean(verdictOf(commit) ?? commit.notes),
  regressions: isRegression,
  all: () => true,
};

/** The columns that sort, each with its key. @type {Record<string, (commit: Commit, at: number) => number>} */
const ORDERS = {
  date: (_, at) => at,
  tokens: (commit) => commit.max_launch_tokens,
  change: riseOf,
  findings: ({ findings }) =>
    findings.reduce((sum, { level }) => sum + { error: 1e6, warning: 1e3, note: 1 }[level], 0),
};

/**
 * @typedef {object} LogView
 * @property {number} at The chosen commit.
 * @property {string} list One of `FILTERS`.
 * @property {string} sort One of `ORDERS`, largest first.
 * @property {boolean} isReversed
 * @property {string} notice What the address names and this report lacks.
 */

/** @param {Commit[]} commits @returns {LogView} */
function addressedView(commits) {
  const parts = addressParts();
  const [id, list, sort] = ["commit", "list", "sort"].map((name) => parts.get(name)?.toLowerCase() ?? "");
  const at = id ? commits.findIndex((commit) => commit.id.startsWith(id)) : -1;
  const latest = commits.findLastIndex(isRegression);
  return {
    at: [at, latest].find((found) => found >= 0) ?? commits.length - 1,
    list: Object.hasOwn(FILTERS, list) ? list : commits.some(FILTERS.changes) ? "changes" : "all",
    sort: Object.hasOwn(ORDERS, sort) ? sort : "date",
    isReversed: parts.has("reversed"),
    notice: id && at < 0 ? `This report has no commit \`${id}\`.` : "",
  };
}

/** @param {Commit[]} commits @param {LogView} view @param {(change: Partial<LogView>) => void} go @param {(at: number) => void} choose */
function commitTable(commits, { list, sort, isReversed }, go, choose) {
  const key = (/** @type {number} */ at) => ORDERS[sort](commits[at], at) * (isReversed ? -1 : 1);
  const rows = [...commits.keys()]
    .filter((at) => FILTERS[list](commits[at]))
    .sort((a, b) => key(b) - key(a) || b - a);
  if (rows.length === 0) return el("p", "empty", "No such commits.");
  const head = ["Commit", "Date", "Subject", "Tokens", "Change", "Findings"].map((title, at) => {
    const [name, kind] = [title.toLowerCase(), at > 2 ? "number" : ""];
    if (!Object.hasOwn(ORDERS, name)) return el("th", { scope: "col" }, title);
    const cell = sortingHead(title, kind, () => go({ sort: name, isReversed: name === sort && !isReversed }));
    if (name === sort) cell.ariaSort = isReversed ? "ascending" : "descending";
    return cell;
  });
  const body = el("tbody");
  const table = el("table", "", el("thead", "", el("tr", "", ...head)), body);
  return paged(body, rows, (at) => commitRow(commits[at], () => choose(at)), 100, table);
}

/** @param {LogData} data */
function logPage({ name, commits }) {
  if (commits.length === 0) {
    const heading = { command: "log", title: name, remark: "History", stats: [] };
    return mount(heading, el("p", "card panel", "No commits in that range."));
  }
  const view = addressedView(commits);
  const panel = el("aside", { class: "card panel", tabindex: 0, "aria-label": "Details" });
  const list = el("div", "scroll");
  const chart = new Chart(commits, choose);
  const tabs = choice(
    "Commits",
    [
      ["changes", "Changes"],
      ["regressions", "Regressions"],
      ["all", "All commits"],
    ],
    (list) => go({ list }),
  );
  let listed = "";

  function address() {
    const parts = new URLSearchParams({
      commit: commits[view.at].id.slice(0, 12),
      list: view.list,
      sort: view.sort,
    });
    if (view.isReversed) parts.set("reversed", "1");
    return parts;
  }

  /** @param {Partial<LogView>} change @param {string} [run] */
  function go(change, run) {
    const before = address();
    Object.assign(view, change, { notice: "" });
    show();
    record(before, address(), run);
  }

  /** @param {number} at @param {string} [run] */
  function choose(at, run) {
    go({ at }, run);
    if (!run) reveal(panel);
  }

  function show() {
    const wanted = [view.list, view.sort, view.isReversed].join();
    if (wanted !== listed) {
      const hadFocus = list.contains(document.activeElement);
      listed = wanted;
      list.replaceChildren(commitTable(commits, view, go, choose));
      list.scrollTop = 0;
      const sorter = list.querySelector("[aria-sort] button");
      if (hadFocus && sorter instanceof HTMLElement) sorter.focus();
    }
    tabs.show(view.list);
    chart.show(view.at);
    const notice = view.notice && el("p", { class: "notice", role: "alert" }, ...prose(view.notice));
    panel.replaceChildren(el("div", "", notice, commitPanel(commits[view.at])));
    panel.scrollTop = 0;
    for (const row of list.querySelectorAll("tr"))
      row.ariaCurrent = String(row.dataset.id === commits[view.at].id);
  }

  addEventListener("popstate", () => {
    Object.assign(view, addressedView(commits));
    show();
  });

  const legend = Object.entries(MARKS).map(([kind, mark]) => el("li", "", el("span", kind, mark), kind));
  const keys = "← → step through commits · ↑ ↓ jump between marks";
  const range = `${commits[0].id.slice(0, 9)} to ${commits[commits.length - 1].id.slice(0, 9)}`;
  mount(
    {
      command: "log",
      title: name,
      remark: `History from ${range}, along first parents`,
      stats: logStats(commits, choose),
    },
    el(
      "section",
      "card history",
      el(
        "div",
        "bar",
        el("h2", "", "Tokens at the costliest launch"),
        chart.start > 0 && el("span", "dim", `after ${count(chart.start, "commit")} without instructions`),
      ),
      chart.element,
      el("div", "bar foot", el("ul", "legend", ...legend), el("p", { id: "keys", class: "dim" }, keys)),
    ),
    panel,
    el("section", { class: "card commits", "aria-label": "Commits" }, el("div", "bar", tabs.element), list),
  );
  show();
}

logPage(/** @type {LogData} */ (embedded()));
