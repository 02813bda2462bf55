// The page of `audit`: the table of worktrees, beside the findings and memory.

/* global el, number, count, choice, stat, section, mount, embedded */
/* global tally, findingList, isInStore, memoryList, worktreeTable, fileChanges, reveal, addressParts, record */

/** @param {Worktree} worktree @param {Finding[]} findings */
function worktreePanel({ path, status, state, error, costs, files }, findings) {
  const own = findings.filter((finding) => finding.worktrees?.includes(path));
  const [alone, shared] = [true, false].map((is) =>
    own.filter(({ worktrees }) => (worktrees?.length === 1) === is),
  );
  return el(
    "div",
    "",
    el("h2", "", path),
    el("p", "dim", status),
    error && el("p", "error", `▲ ${error}`),
    state === "missing" &&
      el("p", "", "Its directory is gone. ", el("code", "", "git worktree prune"), " forgets it."),
    costs &&
      el(
        "p",
        "total",
        el("b", "", number(costs.max_launch_tokens)),
        el(
          "span",
          "dim",
          "tokens at the costliest launch, in ",
          costs.costliest_directory === "." ? "the root" : el("code", "", costs.costliest_directory),
        ),
      ),
    files.length > 0 &&
      section(
        "Files that differ from the main worktree's",
        fileChanges(files, { came: "only here", went: "missing here" }),
      ),
    costs && section("Findings only here", findingList(alone)),
    shared.length > 0 && section("Shared with other worktrees", findingList(shared)),
  );
}

/** @param {AuditData} data @param {Finding[]} inMemory */
function auditStats({ worktrees, findings, memory }, inMemory) {
  const read = worktrees.flatMap(({ costs }) => costs ?? []);
  const launches = read.map((costs) => costs.max_launch_tokens);
  const differing = read.filter(
    (costs) =>
      costs.max_launch_tokens !== launches[0] || costs.root_launch_tokens !== read[0].root_launch_tokens,
  );
  const lost = worktrees.length - read.length;
  const topics = memory.flatMap((store) => Object.values(store.topics).flat());
  return [
    stat("Worktrees", number(worktrees.length), lost ? `${number(lost)} missing or unreadable` : "all read"),
    stat("Costliest launch", number(Math.max(0, ...launches)), "tokens, in any worktree"),
    stat("Differ in cost", number(differing.length), "from the main worktree"),
    stat("Findings", number(findings.length), tally(findings), findings[0]?.level === "error"),
    stat(
      "Memory",
      count(topics.length, "topic"),
      inMemory.length > 0 ? tally(inMemory) : `in ${count(memory.length, "directory")}`,
    ),
  ];
}

/** @param {AuditData} data */
function auditPage(data) {
  const { worktrees, findings, memory } = data;
  const inMemory = findings.filter((finding) => memory.some((store) => isInStore(finding, store)));
  const branches = new Map(worktrees.map(({ path, status }) => [path, status]));
  for (const finding of findings) finding.branch = branches.get(finding.worktrees?.at(0) ?? "") ?? "";
  let [view, chosen] = ["findings", worktrees.at(0)];
  /** @type {Record<string, () => HTMLElement>} */
  const views = {
    findings: () => findingList(findings),
    worktree: () => (chosen ? worktreePanel(chosen, findings) : el("p", "empty", "No worktrees.")),
    memory: () => memoryList(memory, inMemory),
  };
  const panel = el("div", { class: "panel", tabindex: 0 });
  const tabs = choice(
    "Details",
    [
      ["findings", "All findings"],
      ["worktree", "Worktree"],
      ["memory", inMemory.length > 0 ? `Memory (${count(inMemory.length, "finding")})` : "Memory"],
    ],
    go,
  );
  const side = el(
    "aside",
    { class: "card side", "aria-label": "Details" },
    el("div", "bar", tabs.element),
    panel,
  );
  const table = worktreeTable(worktrees, (worktree) => {
    go("worktree", worktree);
    reveal(side);
  });

  /** @param {string} to @param {Worktree} [worktree] */
  function go(to, worktree = chosen) {
    const address = () => new URLSearchParams({ view, worktree: chosen?.path ?? "" });
    const before = address();
    [view, chosen] = [to, worktree];
    show();
    record(before, address());
  }

  function showAddressed() {
    const parts = addressParts();
    const [name, path] = [parts.get("view") ?? "", parts.get("worktree")];
    const named = worktrees.find((worktree) => worktree.path === path);
    [view, chosen] = [
      Object.hasOwn(views, name) ? name : named ? "worktree" : "findings",
      named ?? worktrees.at(0),
    ];
    show();
    if (path && !named)
      panel.prepend(el("p", { class: "notice", role: "alert" }, `This report has no worktree ${path}.`));
  }

  function show() {
    tabs.show(view);
    panel.replaceChildren(views[view]());
    panel.scrollTop = 0;
    for (const row of table.rows)
      row.element.ariaCurrent = String(view === "worktree" && row.worktree === chosen);
  }

  const shown = el("span", { class: "dim", role: "status" }, "Differences are from the main worktree");
  const filter = el("input", {
    type: "search",
    placeholder: "Filter by path or branch",
    "aria-label": "Filter worktrees",
  });
  filter.addEventListener("input", () => {
    const query = filter.value.trim().toLowerCase();
    for (const { worktree, element } of table.rows) {
      element.hidden = !`${worktree.path} ${worktree.status}`.toLowerCase().includes(query);
    }
    const left = table.rows.filter((row) => !row.element.hidden).length;
    shown.textContent = `${number(left)} of ${count(worktrees.length, "worktree")}`;
  });

  mount(
    {
      command: "audit",
      title: data.name,
      remark: "Every worktree in the personal view",
      stats: auditStats(data, inMemory),
    },
    el(
      "section",
      "card worktrees",
      el("div", "bar", el("h2", "", "Worktrees"), shown, el("div", "search", filter)),
      el("div", "scroll", table.element),
    ),
    side,
  );
  addEventListener("popstate", showAddressed);
  showAddressed();
}

auditPage(/** @type {AuditData} */ (embedded()));
