// The parts that every page is built from. Text enters the document only through `el` and `svg`, as text
// nodes and attribute values, so nothing from a repository is ever parsed as markup.

/* exported embedded, svg, count, signed, percent, prose, button, meter, paged, choice, stat, section, mount */
/* exported tail, reveal, sortingHead, fileChanges */

/** @typedef {Node | string | false | null | undefined} Child */
/** @typedef {Record<string, string | number | boolean | undefined>} Attributes */

/** Control characters, line separators, and the marks that turn text around. */
const ACTIVE = /[\p{Cc}\u2028-\u202e\u2066-\u2069]/gu;
const NUMBERS = new Intl.NumberFormat("en-US");

/** @returns {unknown} */
function embedded() {
  return JSON.parse(document.getElementById("data")?.textContent ?? "null");
}

/** Spells out the characters that would let a name pass for another. @param {string} text */
function visible(text) {
  return text.replace(ACTIVE, (c) => (c === "\t" ? " " : `\\u{${c.charCodeAt(0).toString(16)}}`));
}

/**
 * @template {Element} E
 * @param {E} element
 * @param {string | Attributes} attributes A string is the class.
 * @param {Child[]} children
 */
function furnish(element, attributes, children) {
  const all = typeof attributes === "string" ? { class: attributes || undefined } : attributes;
  for (const [name, value] of Object.entries(all)) {
    if (value !== undefined) element.setAttribute(name, visible(String(value)));
  }
  for (const child of children) {
    if (child) element.append(typeof child === "string" ? visible(child) : child);
  }
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string | Attributes} attributes
 * @param {Child[]} children
 */
function el(tag, attributes = "", ...children) {
  return furnish(document.createElement(tag), attributes, children);
}

/**
 * @param {keyof SVGElementTagNameMap} tag
 * @param {string | Attributes} attributes
 * @param {Child[]} children
 */
function svg(tag, attributes, ...children) {
  return furnish(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** @param {number} n */
function number(n) {
  return NUMBERS.format(n);
}

/** `1 file`, `2,000 directories`. @param {number} n @param {string} noun */
function count(n, noun) {
  return `${number(n)} ${n === 1 ? noun : `${noun.replace(/y$/, "ie").replace(/x$/, "xe")}s`}`;
}

/** @param {number} n */
function signed(n) {
  return n === 0 ? "0" : `${n > 0 ? "+" : "−"}${number(Math.abs(n))}`;
}

/** Rounds away from 100%, so that the figure never contradicts the verdict. @param {number} share */
function percent(share) {
  if (!Number.isFinite(share)) return "over";
  return `${number(share > 1 ? Math.ceil(share * 100 - 1e-9) : Math.floor(share * 100 + 1e-9))}%`;
}

/** @typedef {(path: string, text: string) => Child} Link Makes a link of a path, if the page knows it. */

/**
 * A message, with what it has in backticks set as code, and each path that `link` knows as a link.
 * @param {string} text
 * @param {Link} [link]
 * @returns {Child[]}
 */
function prose(text, link) {
  /** @param {string} word */
  const linked = (word) => /[./]/.test(word) && link?.(word.replace(/:\d+$/, ""), word);
  return text.split(/`([^`]+)`/).flatMap((part, at) => {
    if (at % 2) return linked(part) || el("code", "", part);
    return link ? part.split(/([^\s,;"]*[^\s,;:."])/).map((word) => linked(word) || word) : part;
  });
}

/** A name that loses its start where it has no room, since names tend to differ at the end. @param {string} name */
function tail(name) {
  return el("span", { class: "clip tail", title: name }, el("bdi", "", name));
}

/** In a narrow window the details are above or below the list. Scrolls just enough to show them. @param {HTMLElement} panel */
function reveal(panel) {
  const { top, height } = panel.getBoundingClientRect();
  const lowest = innerHeight - Math.min(height, innerHeight / 2);
  if (top < 0 || top > lowest) scrollBy(0, top < 0 ? top - 12 : top - lowest);
}

/**
 * The head of a column that sorts its table.
 * @param {string} title
 * @param {string} kind
 * @param {() => void} sort
 */
function sortingHead(title, kind, sort) {
  return el("th", { scope: "col", class: kind }, button("sort", sort, title));
}

/**
 * Files with their tokens before and after, the largest change first.
 * @param {FileChange[]} files
 * @param {{came: string, went: string}} words For a file that loads on only one side.
 */
function fileChanges(files, { came, went }) {
  /** @param {FileChange} file */
  const change = ({ before, after }) => (after ?? 0) - (before ?? 0);
  /** @param {FileChange} file */
  const row = (file) => {
    const { path, before, after } = file;
    const state = before === null ? came : after === null ? went : `${number(before)} → ${number(after)}`;
    return el(
      "li",
      "",
      el("span", "path", path),
      el("span", "dim", state),
      el("b", "number", signed(change(file))),
    );
  };
  const sorted = files.toSorted((a, b) => Math.abs(change(b)) - Math.abs(change(a)));
  return paged(el("ul", "changes"), sorted, row, 10);
}

/** @param {string | Attributes} attributes @param {() => void} act @param {Child[]} children */
function button(attributes, act, ...children) {
  const element = el("button", attributes, ...children);
  element.type = "button";
  element.addEventListener("click", act);
  return element;
}

/** A bar beside a figure that says the same. @param {number} share @param {string} [kind] */
function meter(share, kind = "") {
  const fill = el("span", kind);
  fill.style.width = `${Math.min(share || 0, 1) * 100}%`;
  return el("span", { class: "meter", "aria-hidden": true }, fill);
}

/**
 * Fills `list` a page at a time, since a report can hold tens of thousands of anything.
 * @template T
 * @param {HTMLElement} list
 * @param {T[]} items
 * @param {(item: T, at: number) => HTMLElement} render
 * @param {number} [size] Of the first page.
 * @param {HTMLElement} [frame] What `list` is part of.
 */
function paged(list, items, render, size = 50, frame = list) {
  let shown = 0;
  const more = button("more", () => {
    const first = extend(200);
    if (first) first.tabIndex = -1;
    first?.focus();
  });
  /** @param {number} by */
  function extend(by) {
    const page = items.slice(shown, shown + by).map((item, at) => render(item, shown + at));
    list.append(...page);
    shown += page.length;
    more.textContent = `Show more (${number(items.length - shown)} left)`;
    more.hidden = shown === items.length;
    return page.at(0);
  }
  extend(size);
  return el("div", "", frame, more);
}

/**
 * A row of buttons of which one is pressed.
 * @template {string} Value
 * @param {string} label
 * @param {[Value, string][]} options
 * @param {(value: Value) => void} choose
 */
function choice(label, options, choose) {
  const buttons = options.map(([value, text]) => button("", () => choose(value), text));
  return {
    element: el("div", { class: "choice", role: "group", "aria-label": label }, ...buttons),
    /** @param {string} chosen */
    show(chosen) {
      options.forEach(([value], at) => buttons[at].setAttribute("aria-pressed", String(value === chosen)));
    },
  };
}

/** @param {string} label @param {string} value @param {Child} [remark] @param {boolean} [isBad] */
function stat(label, value, remark, isBad = false) {
  const figure = el("dd", isBad ? "figure error" : "figure", isBad && el("span", "mark", "▲ "), value);
  return el("div", "stat", el("dt", "", label), figure, el("dd", "remark", remark));
}

/** @param {string} title @param {Child[]} children */
function section(title, ...children) {
  return el("section", "part", el("h3", "", title), ...children);
}

function themeSwitch() {
  const root = document.documentElement;
  const isDark = () =>
    root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  /** Sandboxed viewers have no storage, and there the choice lasts until the page closes. @param {string} [theme] */
  function remember(theme) {
    try {
      if (theme) localStorage.setItem("ctxgate-theme", theme);
      return localStorage.getItem("ctxgate-theme") ?? undefined;
    } catch {
      return theme;
    }
  }
  const flip = () => (root.dataset.theme = remember(isDark() ? "light" : "dark"));
  const kept = remember();
  if (kept) root.dataset.theme = kept;
  return button({ class: "tool", "aria-label": "Switch between light and dark" }, flip, "◐ Theme");
}

/**
 * @param {{command: string, title: string, remark: string, stats: HTMLElement[]}} heading
 * @param {Child[]} children
 */
function mount({ command, title, remark, stats }, ...children) {
  document.title = visible(`${title} · ctxgate ${command}`);
  document.getElementById("unstarted")?.remove();
  const brand = el("span", "brand", "ctxgate ", el("span", "", command));
  document.body.append(
    el("header", "", brand, el("h1", "", title), el("span", "dim", remark), themeSwitch()),
    el("dl", "stats", ...stats),
    el("main", "", ...children),
  );
}
