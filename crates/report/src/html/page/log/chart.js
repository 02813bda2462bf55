// The chart of `log`: the costliest launch at each commit, the budget, and a mark for each regression and fix.

/* global el, svg, number, MARKS */
/* exported verdictOf, riseOf, Chart */

const MARGIN = { left: 56, right: 20, top: 62, bottom: 28 };
const LABEL = { rows: 3, height: 17, characters: 34, characterWidth: 6.4 };

/** The gravest thing that a commit did. @param {Commit} commit @returns {keyof MARKS | undefined} */
function verdictOf({ findings, fixed }) {
  const level = findings.at(0)?.level;
  return level === "error" || level === "warning" || fixed.length === 0 ? level : "fixed";
}

/** What a commit added to the costliest launch. @param {Commit} commit */
function riseOf(commit) {
  return commit.max_launch_tokens - commit.before;
}

/** Round values from 0 to past `most`. @param {number} most */
function ticks(most) {
  const power = 10 ** Math.floor(Math.log10(Math.max(most / 4, 1)));
  const step = power * ([1, 2, 5].find((factor) => power * factor * 5 >= most) ?? 10);
  return Array.from({ length: Math.floor(most / step) + 2 }, (_, at) => at * step);
}

class Chart {
  /** @param {Commit[]} commits @param {(at: number, run?: string) => void} choose */
  constructor(commits, choose) {
    this.commits = commits;
    this.chosen = 0;
    const first = commits.findIndex(
      (commit) => commit.before + commit.max_launch_tokens > 0 || verdictOf(commit),
    );
    /** Most histories begin long before their instructions, which would be squeezed into a corner. */
    this.start = Math.max(0, first);
    this.ticks = ticks(
      commits.reduce((most, c) => Math.max(most, c.before, c.max_launch_tokens, c.launch_budget), 1),
    );
    this.cursor = svg("g", "cursor");
    this.element = el("div", {
      class: "chart",
      role: "slider",
      tabindex: 0,
      "aria-label": "Costliest launch, by commit",
      "aria-valuemin": 1,
      "aria-valuemax": commits.length,
      "aria-describedby": "keys",
    });
    this.element.addEventListener("click", ({ target, clientX }) => {
      const marked =
        target instanceof Element && target.closest("[data-commit]")?.getAttribute("data-commit");
      const x = clientX - this.element.getBoundingClientRect().left;
      const along = Math.round((x - this.x(this.start)) / (this.x(this.start) - this.x(-1)));
      choose(marked ? Number(marked) : Math.min(commits.length - 1, this.start + Math.max(0, along)));
    });
    this.element.addEventListener("keydown", (event) => {
      const next = event.altKey || event.ctrlKey || event.metaKey ? undefined : this.target(event.key);
      if (next === undefined) return;
      event.preventDefault();
      if (next >= 0 && next < commits.length) choose(next, "arrows");
    });
    new ResizeObserver(() => this.draw()).observe(this.element);
  }

  /** @param {string} key */
  target(key) {
    const { commits, chosen } = this;
    return {
      ArrowLeft: chosen - 1,
      ArrowRight: chosen + 1,
      ArrowUp: commits.findIndex((commit, at) => at > chosen && verdictOf(commit)),
      ArrowDown: commits.findLastIndex((commit, at) => at < chosen && verdictOf(commit)),
      Home: 0,
      End: commits.length - 1,
    }[key];
  }

  /** The left edge is the state before `start`. @param {number} at */
  x(at) {
    const width = this.element.clientWidth - MARGIN.left - MARGIN.right;
    return (
      MARGIN.left + (Math.max(0, at + 1 - this.start) / (this.commits.length - this.start + 0.5)) * width
    );
  }

  /** @param {number} tokens */
  y(tokens) {
    const height = this.element.clientHeight - MARGIN.top - MARGIN.bottom;
    return MARGIN.top + (1 - tokens / this.ticks[this.ticks.length - 1]) * height;
  }

  /**
   * A value holds until the next commit changes it.
   * @param {number} first
   * @param {(commit: Commit) => number} value
   */
  steps(first, value) {
    const moves = this.commits
      .slice(this.start)
      .map((commit, at) => `H${this.x(this.start + at)}V${this.y(value(commit))}`);
    return `M${this.x(-1)} ${this.y(first)}${moves.join("")}H${this.x(this.commits.length - 0.5)}`;
  }

  axes() {
    const { commits, element } = this;
    const [left, right] = [this.x(-1), this.x(commits.length - 0.5)];
    const parts = this.ticks.flatMap((tokens) => [
      svg("path", { class: "grid", d: `M${left} ${this.y(tokens)}H${right}` }),
      svg("text", { x: left - 8, y: this.y(tokens) + 4, "text-anchor": "end" }, number(tokens)),
    ]);
    let [free, last] = [0, ""];
    commits.forEach(({ date }, at) => {
      const x = this.x(at);
      if (at < this.start || date === last || x < free || x > element.clientWidth - 36) return;
      [free, last] = [x + 110, date];
      parts.push(svg("text", { x, y: element.clientHeight - 8, "text-anchor": "middle" }, date));
    });
    return parts;
  }

  /** Names as many commits as there is room for: the largest rises, then errors, then warnings and other rises. */
  labels() {
    const byRise = [...this.commits.entries()].sort(([, a], [, b]) => riseOf(b) - riseOf(a));
    const rises = byRise.filter(([, commit]) => riseOf(commit) > 0);
    /** @param {string} verdict */
    const found = (verdict) => byRise.filter(([, commit]) => verdictOf(commit) === verdict);
    const named = new Set([...rises.slice(0, LABEL.rows), ...found("error"), ...found("warning"), ...rises]);
    /** @type {{row: number, x: number, start: number, end: number}[]} */
    const placed = [];
    return [...named].flatMap(([at, { id, subject, max_launch_tokens }]) => {
      const letters = [...subject];
      const text = `${id.slice(0, 7)} ${letters.slice(0, LABEL.characters).join("")}${letters.length > LABEL.characters ? "…" : ""}`;
      const [x, width] = [this.x(at), text.length * LABEL.characterWidth + 10];
      for (let row = 0; row < LABEL.rows; row++) {
        for (const [start, end] of [
          [x, x + width],
          [x - width, x],
        ]) {
          // A label's line runs down through the rows below it.
          const clashes = placed.some((other) =>
            other.row === row
              ? start < other.end && other.start < end
              : other.row > row
                ? other.start - 3 < x && x < other.end + 3
                : start - 3 < other.x && other.x < end + 3,
          );
          if (clashes || start < 0 || end > this.element.clientWidth) continue;
          placed.push({ row, x, start, end });
          const [y, isLeft] = [14 + row * LABEL.height, start < x];
          return svg(
            "g",
            { class: "label", "data-commit": at },
            svg("path", { d: `M${x} ${y - 10}V${this.y(max_launch_tokens)}` }),
            svg("text", { x: x + (isLeft ? -5 : 5), y, "text-anchor": isLeft ? "end" : "start" }, text),
          );
        }
      }
      return [];
    });
  }

  marks() {
    // The gravest are drawn last, and so on top.
    return /** @type {const} */ (["note", "fixed", "warning", "error"]).flatMap((kind) =>
      this.commits.flatMap((commit, at) => {
        if (verdictOf(commit) !== kind) return [];
        const place = { x: this.x(at), y: this.y(commit.max_launch_tokens) };
        const title = svg("title", "", `${commit.id.slice(0, 9)} ${commit.subject}`);
        return svg("text", { class: `marker ${kind}`, "data-commit": at, ...place }, MARKS[kind], title);
      }),
    );
  }

  draw() {
    const [first, last] = [this.commits[this.start], this.commits[this.commits.length - 1]];
    const cost = this.steps(first.before, (commit) => commit.max_launch_tokens);
    // The label goes on the side of its line where the cost is not.
    const side = first.max_launch_tokens > first.launch_budget ? 14 : -6;
    const budget = { class: "limit", x: this.x(-1) + 6, y: this.y(first.launch_budget) + side };
    const changed = last.launch_budget === first.launch_budget ? "" : `, later ${number(last.launch_budget)}`;
    this.element.replaceChildren(
      svg(
        "svg",
        { width: this.element.clientWidth, height: this.element.clientHeight, "aria-hidden": true },
        ...this.axes(),
        svg("path", { class: "area", d: `${cost}V${this.y(0)}H${this.x(-1)}Z` }),
        svg("path", {
          class: "budget",
          d: this.steps(first.launch_budget, (commit) => commit.launch_budget),
        }),
        svg("text", budget, `budget ${number(first.launch_budget)}${changed}`),
        ...this.labels(),
        svg("path", { class: "cost", d: cost }),
        this.cursor,
        ...this.marks(),
      ),
    );
    this.show(this.chosen);
  }

  /** @param {number} at */
  show(at) {
    const { id, subject, max_launch_tokens: tokens } = this.commits[at];
    this.chosen = at;
    this.cursor.replaceChildren(
      svg("path", { d: `M${this.x(at)} ${this.y(tokens)}V${this.y(0)}` }),
      svg("circle", { cx: this.x(at), cy: this.y(tokens), r: 11 }),
    );
    this.element.setAttribute("aria-valuenow", String(at + 1));
    this.element.setAttribute("aria-valuetext", `${id.slice(0, 9)} ${subject}: ${number(tokens)} tokens`);
  }
}
