// Finds directories, and every file or link that the report names, by parts of their paths.

/* global el, number, percent */
/* exported searchBox */

const RESULTS = 30;

/**
 * The paths that hold every word, with those that end in the last word first, then the shortest.
 * @param {string[]} paths In lower case.
 * @param {string} query
 */
function matches(paths, query) {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  const last = words.at(-1);
  if (last === undefined) return [];
  /** @type {[rank: number, at: number][]} */
  const found = [];
  paths.forEach((path, at) => {
    if (!words.every((word) => path.includes(word))) return;
    const place =
      path === last || path.endsWith(`/${last}`) ? 0 : path.includes(last, path.lastIndexOf("/")) ? 1 : 2;
    found.push([place * 1e6 + path.length, at]);
  });
  return found.sort((a, b) => a[0] - b[0]).map(([, at]) => at);
}

/** @param {Atlas} atlas @param {State} state @param {Open} open @param {() => void} done */
function searchBox(atlas, state, open, done) {
  const input = el("input", {
    type: "search",
    role: "combobox",
    placeholder: "Search directories and files  ( / )",
    "aria-label": "Search directories and files",
    "aria-controls": "results",
    "aria-expanded": false,
    autocomplete: "off",
    spellcheck: false,
  });
  const list = el("ul", { id: "results", role: "listbox", "aria-label": "Results" });
  const summary = el("p", { class: "dim", role: "status" });
  const popup = el("div", { class: "popup", hidden: "", tabindex: -1 }, list, summary);
  const all = [...atlas.paths, ...atlas.fileByPath.keys(), ...atlas.unloaded];
  /** In lower case. It is built on the first search, to keep it out of the opening. @type {string[]} */
  let paths = [];
  /** @type {number[]} */
  let shown = [];
  let active = 0;

  /** @param {boolean} isOpen */
  function toggle(isOpen) {
    popup.hidden = !isOpen;
    input.setAttribute("aria-expanded", String(isOpen));
  }

  /** @param {number} to */
  function activate(to) {
    active = to;
    [...list.children].forEach((option, at) => option.setAttribute("aria-selected", String(at === to)));
    list.children.item(to)?.scrollIntoView({ block: "nearest" });
    input.setAttribute("aria-activedescendant", shown.length ? `result-${to}` : "");
  }

  /** @param {number} found */
  function pick(found) {
    if (found < atlas.length) open.directory(found);
    else open.path(all[found]);
    done();
  }

  /** @param {number} found @param {number} at */
  function option(found, at) {
    const file = atlas.data.files[atlas.fileByPath.get(all[found]) ?? -1];
    const kind = file && `${file.path === all[found] ? "file" : "link"}, ${number(file.tokens)} tokens`;
    const figure = found < atlas.length ? percent(atlas.share(found, state.cost)) : (kind ?? "other file");
    const path = el("span", "path", all[found]);
    const element = el("li", { id: `result-${at}`, role: "option" }, path, el("span", "dim", figure));
    element.addEventListener("click", () => pick(found));
    return element;
  }

  function search() {
    if (paths.length === 0) paths = all.map((path) => path.toLowerCase());
    const found = matches(paths, input.value);
    shown = found.slice(0, RESULTS);
    list.replaceChildren(...shown.map(option));
    summary.textContent = found.length
      ? `${shown.length} of ${number(found.length)} shown`
      : "Nothing matches.";
    toggle(input.value.trim() !== "");
    activate(0);
  }

  input.addEventListener("input", search);
  input.addEventListener("focus", search);
  input.addEventListener("blur", () => toggle(false));
  // Losing the focus would close the list before the click arrives.
  popup.addEventListener("mousedown", (event) => event.preventDefault());
  input.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step && shown.length) activate((active + step + shown.length) % shown.length);
    else if (event.key === "Enter" && shown.length) pick(shown[active]);
    else if (event.key === "Escape") done();
    else return;
    event.preventDefault();
  });
  return { element: el("div", "search", input, popup), input };
}
