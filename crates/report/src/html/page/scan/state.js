// What the map shows, and how that is written in its address.

/* global addressParts */
/* exported address, addressed */

/**
 * @typedef {object} State
 * @property {Cost} cost
 * @property {number} dir The chosen directory.
 * @property {number} read Which of its reads is shown.
 * @property {number} file The chosen file, or -1.
 * @property {string} path The chosen path, if it is of no file that loads.
 * @property {number} cut How many tokens to try cutting from the file, or -1 for half of them.
 * @property {number} zoom The directory that fills the map.
 * @property {number} page Of its subdirectories.
 * @property {"directories" | "files" | "findings"} list The list under the map.
 * @property {string} notice What the address names and this report lacks.
 */

/**
 * Paths, unlike indexes, still mean the same in the report of a later commit.
 * @param {Atlas} atlas
 * @param {State} state
 */
function address(atlas, { cost, dir, read, file, path, cut, zoom, page, list }) {
  const parts = new URLSearchParams({ cost, dir: atlas.paths[dir], zoom: atlas.paths[zoom] });
  if (page > 0) parts.set("page", String(page));
  if (read > 0) parts.set("read", atlas.cause(dir, read));
  if (file >= 0 || path) parts.set("file", path || atlas.data.files[file].path);
  if (file >= 0 && cut >= 0) parts.set("cut", String(cut));
  if (list !== "directories") parts.set("list", list);
  return parts;
}

/** `./apps/api/` and `/apps\api` are `apps/api`. @param {string} typed */
function tidy(typed) {
  const names = typed.split(/[/\\]/).filter((name) => name !== "" && name !== ".");
  return names.join("/") || ".";
}

/** @param {Atlas} atlas @returns {State} */
function addressed(atlas) {
  const parts = addressParts();
  const notices = [];
  /** @param {string} name */
  const whole = (name) => (/^\d+$/.test(parts.get(name) ?? "") ? Number(parts.get(name)) : -1);
  /** @param {string} typed */
  const find = (typed) => atlas.dirByPath.get(typed) ?? atlas.dirByPath.get(tidy(typed));

  const wanted = parts.get("dir") ?? parts.get("zoom") ?? atlas.paths[0];
  const dir = find(wanted) ?? atlas.home(tidy(wanted));
  if (find(wanted) === undefined) {
    notices.push(`This report has no directory \`${wanted}\`. It shows \`${atlas.label(dir)}\` instead.`);
  }
  const zoom = parts.has("zoom") ? find(parts.get("zoom") ?? "") : undefined;
  const view =
    zoom !== undefined
      ? { zoom, page: Math.min(Math.max(0, whole("page")), atlas.lastPage(zoom)) }
      : atlas.size[dir] > 1
        ? { zoom: dir, page: 0 }
        : atlas.around(dir);

  const cause = parts.get("read");
  const read =
    cause === null ? 0 : atlas.profile(dir)[3].findIndex((_, at) => atlas.cause(dir, at) === cause);
  if (read < 0) notices.push(`This report has no read of \`${cause}\` here. It shows the costliest instead.`);

  const typed = parts.get("file") ?? "";
  const name = [typed, tidy(typed)].find((one) => atlas.fileByPath.has(one) || atlas.unloaded.has(one)) ?? "";
  if (typed && !name) notices.push(`This report has no instruction file \`${typed}\`.`);
  const file = atlas.fileByPath.get(name) ?? -1;

  const list = parts.get("list");
  return {
    cost: parts.get("cost") === "read" ? "read" : "launch",
    dir,
    read: Math.max(0, read),
    file,
    path: file < 0 ? name : "",
    cut: whole("cut"),
    ...view,
    list: list === "files" || list === "findings" ? list : "directories",
    notice: notices.join(" "),
  };
}
