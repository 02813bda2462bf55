// The inventory of memory: names, sizes and ages. None of its text is in the report.

/* global el, count, meter, paged, section, findingList */
/* exported isInStore, memoryList */

/** @param {MemoryStore["topics"][string][number]} topic */
function topicRow({ path, bytes, age_days: age }) {
  const when = age === null ? "" : age === 0 ? ", from today" : `, ${count(age, "day")} old`;
  return el("li", "", el("span", "path", path), el("span", "dim", count(bytes, "byte") + when));
}

/** @param {Finding} finding @param {MemoryStore} store */
function isInStore({ path }, { directory }) {
  return `${path}/`.startsWith(`${directory}/`);
}

/** @param {MemoryStore} store @param {Finding[]} findings Those in it. */
function storeItem({ agent, directory, why, state, index, topics }, findings) {
  const kinds = Object.entries(topics).map(([kind, files]) => {
    const bytes = files.reduce((sum, file) => sum + file.bytes, 0);
    const summary = el(
      "summary",
      "",
      el("b", "", kind),
      ` ${count(files.length, "file")}, ${count(bytes, "byte")}`,
    );
    return el("details", "", summary, paged(el("ul", "places"), files, topicRow));
  });
  return section(
    agent === null ? "Auto memory" : "Memory of a subagent",
    agent !== null && el("p", "", el("b", "", agent)),
    el("p", "path", directory),
    el("p", "why", why),
    el("p", "gauge index", state, index && meter(index.loaded_lines / index.lines)),
    findings.length > 0 && findingList(findings),
    ...kinds,
  );
}

/** @param {MemoryStore[]} stores @param {Finding[]} findings */
function memoryList(stores, findings) {
  return stores.length > 0
    ? paged(
        el("div"),
        stores,
        (store) =>
          storeItem(
            store,
            findings.filter((finding) => isInStore(finding, store)),
          ),
        10,
      )
    : el("p", "empty", "No memory directories.");
}
