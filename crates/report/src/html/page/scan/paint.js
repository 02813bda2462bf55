// What the colour, the mark and the figure of a tile say.

/* global number, percent */
/* exported band, byBudget, byFile */

const BANDS = ["under 25%", "25–50%", "50–75%", "75–100%"];
const SHADES = 4;

/** @param {number} share */
function band(share) {
  return `band${share > 1 ? 4 : Math.min(3, Math.floor(share * 4))}`;
}

/**
 * How tiles are painted. A closed tile answers for everything in it, so that nothing hides in a small one.
 * @typedef {object} Paint
 * @property {(dirs: number[], isClosed: boolean) => {kind: string, mark: string, figure: string}} of
 * @property {[kind: string, text: string][]} legend
 */

/**
 * Spreads the shades of red over the shares that are past the budget, so that the costliest directories
 * stand out even where all are over.
 * @param {Atlas} atlas
 * @param {Cost} cost
 */
function overShades(atlas, cost) {
  const most = atlas.worst[cost][0];
  const shares = atlas.paths.map((_, dir) => atlas.share(dir, cost));
  const least = shares.reduce((low, share) => (share > 1 ? Math.min(low, share) : low), most);
  if (most <= 1 || !Number.isFinite(most) || most - least < 0.01 * SHADES) {
    return { kind: () => "band4", legend: /** @type {Paint["legend"]} */ ([["band4", "▲ over budget"]]) };
  }
  /** Each shade spans the same ratio, so that one outlier does not flatten the rest. @param {number} shade */
  const start = (shade) => least * (most / least) ** (shade / SHADES);
  const shades = [...Array(SHADES).keys()];
  return {
    kind: (/** @type {number} */ share) =>
      `band4 over${shades.findLast((shade) => share >= start(shade)) ?? 0}`,
    /** @type {Paint["legend"]} */
    legend: shades.map((shade) => [`band4 over${shade}`, `▲ ${percent(start(shade))}+`]),
  };
}

/** @param {Atlas} atlas @param {Cost} cost @returns {Paint} */
function byBudget(atlas, cost) {
  const over = overShades(atlas, cost);
  return {
    legend: [
      ...BANDS.map((text, at) => /** @type {[string, string]} */ ([`band${at}`, text])),
      ...over.legend,
    ],
    of(dirs, isClosed) {
      const own = atlas.share(dirs[0], cost);
      const share = isClosed ? dirs.reduce((most, dir) => Math.max(most, atlas.worst[cost][dir]), 0) : own;
      return {
        kind: share > 1 ? over.kind(share) : band(share),
        mark: share > 1 ? "▲" : "",
        figure: (share > own ? "≤ " : "") + percent(share),
      };
    },
  };
}

/** @param {Atlas} atlas @param {number} file @param {Cost} cost @returns {Paint} */
function byFile(atlas, file, cost) {
  const loaders = atlas.loaders(file, cost);
  const inside = atlas.fold(
    (dir) => Number(loaders[dir]),
    (a, b) => a + b,
  );
  return {
    legend: [
      ["loads", "● loads it"],
      ["partly", "◐ some inside do"],
      ["unloaded", "does not"],
    ],
    of(dirs, isClosed) {
      const some = dirs.reduce((n, dir) => n + inside[dir], 0);
      const all = dirs.reduce((n, dir) => n + atlas.size[dir], 0);
      if (isClosed ? some === all : loaders[dirs[0]]) return { kind: "loads", mark: "●", figure: "" };
      if (isClosed && some > 0)
        return { kind: "partly", mark: "◐", figure: `${number(some)} of ${number(all)}` };
      return { kind: "unloaded", mark: "", figure: "" };
    },
  };
}
