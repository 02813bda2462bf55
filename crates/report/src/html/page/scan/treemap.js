// The map: draws the directories under one, and turns clicks and keys into moves.

/* global el, button, number, count, percent, squarify, nearest, byBudget, byFile, PAGE */
/* exported Treemap */

/** Below this level a directory is drawn open only if it has `LARGE` square pixels. */
const LEVELS = 3;
const LARGE = 24000;
const HEADER = 21;
/** In square pixels: what a directory needs for each one in it to be drawn open. */
const ROOM = 420;

/**
 * @typedef {object} Tile
 * @property {number} dir The first one, if it stands for the rest of a level.
 * @property {boolean} isRest
 * @property {number} level 0 for the frame around all others.
 * @property {Box} box
 * @property {HTMLElement} element
 */

/** Longer than the time between the two clicks of a double click, in milliseconds. */
const DOUBLE_CLICK = 450;
const RULER = document.createElement("canvas").getContext("2d");

/**
 * A name cut in the middle to fit, since siblings often differ only at the end. Empty if too little would be left.
 * @param {string} name
 * @param {number} width In pixels.
 * @param {string} font
 */
function fitted(name, width, font) {
  if (!RULER) return name;
  RULER.font = font;
  const letters = [...name];
  if (RULER.measureText(name).width <= width) return name;
  for (let kept = Math.min(letters.length - 1, 80); kept >= 3; kept--) {
    const start = Math.floor(kept * 0.45);
    const text = `${letters.slice(0, start).join("")}…${letters.slice(start - kept).join("")}`;
    if (RULER.measureText(text).width <= width) return text;
  }
  return "";
}

class Treemap {
  /** @param {Atlas} atlas @param {State} state @param {Go} go @param {() => void} showDetails */
  constructor(atlas, state, go, showDetails) {
    this.atlas = atlas;
    this.state = state;
    this.go = go;
    /** @type {Tile[]} */
    this.tiles = [];
    /** @type {Tile | undefined} */
    this.active = undefined;
    this.drawn = "";
    this.family = getComputedStyle(document.body).fontFamily;
    this.element = el("div", {
      class: "map",
      role: "listbox",
      tabindex: 0,
      "aria-label": "Map of directories",
      "aria-describedby": "keys",
    });
    this.trail = el("nav", { class: "trail", "aria-label": "Zoom" });
    this.legend = el("ul", "legend");
    let waiting = 0;
    this.element.addEventListener("click", (event) => {
      clearTimeout(waiting);
      // The first click of two may have turned the page, and the second must not land on the new one.
      const tile = event.detail > 1 ? undefined : this.tileAt(event);
      if (tile?.isRest) this.enter(tile);
      else if (tile) {
        this.choose(tile);
        // Scrolling at once would move the tile from under a second click.
        waiting = setTimeout(showDetails, DOUBLE_CLICK);
      }
    });
    this.element.addEventListener("dblclick", (event) => {
      const tile = this.tileAt(event);
      if (!tile || tile !== this.active) return;
      if (tile.level === 0) this.leave();
      else this.enter(tile);
    });
    this.element.addEventListener("keydown", (event) => this.press(event));
    new ResizeObserver(() => this.show()).observe(this.element);
  }

  /** The zoom at which a directory has a tile. @param {number} dir */
  zoomFor(dir) {
    const { zoom, page } = this.state;
    if (this.tiles.some((tile) => tile.dir === dir && !tile.isRest && tile.box.width > 40))
      return { zoom, page };
    return this.atlas.around(dir);
  }

  /** @param {Event} event */
  tileAt({ target }) {
    return target instanceof Node ? this.tiles.find((tile) => tile.element.contains(target)) : undefined;
  }

  /** @param {Tile} tile @param {string} [run] */
  choose(tile, run) {
    if (tile.isRest) this.activate(tile);
    else this.go({ dir: tile.dir, file: -1, path: "" }, { run });
  }

  /** @param {Tile} tile */
  enter({ dir, isRest }) {
    const { zoom, page } = this.state;
    if (isRest) this.go({ page: page + 1, dir });
    else if (dir !== zoom && this.atlas.size[dir] > 1) this.go({ zoom: dir, page: 0, dir });
  }

  leave() {
    const { zoom, page } = this.state;
    if (page > 0) return this.go({ page: page - 1, dir: zoom });
    if (zoom > 0) this.go({ ...this.atlas.around(zoom), dir: zoom });
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const outer = this.tiles.filter((tile) => tile.level === 1);
    const from = this.active?.isRest
      ? this.active
      : outer.find((tile) => !tile.isRest && this.atlas.contains(tile.dir, this.state.dir));
    if (event.key.startsWith("Arrow")) {
      const next = from ? nearest(from.box, outer, event.key) : outer.at(0);
      if (next) this.choose(next, "arrows");
      else if (event.key === "ArrowUp") this.choose(this.tiles[0], "arrows");
    } else if (event.key === "Enter" && this.active) this.enter(this.active);
    else if (event.key === "Backspace") this.leave();
    else if (event.key === "Home") this.go({ zoom: 0, page: 0, dir: 0 });
    else return;
    event.preventDefault();
  }

  /** @param {Tile | undefined} tile */
  activate(tile) {
    this.active?.element.setAttribute("aria-selected", "false");
    this.active = tile;
    tile?.element.setAttribute("aria-selected", "true");
    if (tile) this.element.setAttribute("aria-activedescendant", tile.element.id);
    else this.element.removeAttribute("aria-activedescendant");
  }

  show() {
    const { zoom, page, cost, file, dir } = this.state;
    const [width, height] = [this.element.clientWidth, this.element.clientHeight];
    const wanted = [zoom, page, cost, file, width, height].join();
    if (wanted !== this.drawn && width > 0 && height > 2 * HEADER) {
      const paint = file < 0 ? byBudget(this.atlas, cost) : byFile(this.atlas, file, cost);
      this.drawn = wanted;
      this.tiles = [];
      this.draw([zoom], { x: 0, y: 0, width, height }, 0, paint);
      this.element.replaceChildren(...this.tiles.map((tile) => tile.element));
      const entries = paint.legend.map(([kind, text]) => el("li", "", el("i", kind), text));
      this.legend.replaceChildren(...entries, el("li", "dim", file < 0 && "≤ the fullest inside"));
      this.showTrail();
    }
    this.activate(this.tiles.find((tile) => tile.dir === dir && !tile.isRest));
  }

  showTrail() {
    const steps = [];
    for (let dir = this.state.zoom; dir >= 0; dir = this.atlas.parent[dir]) {
      const zoom = () => {
        this.go({ zoom: dir, page: 0, dir });
        this.element.focus();
      };
      steps.unshift(button("link", zoom, this.atlas.name(dir)));
    }
    if (this.state.page > 0) steps.push(el("span", "dim", `page ${this.state.page + 1}`));
    this.trail.replaceChildren(
      ...steps.flatMap((step, at) => (at ? [el("span", "dim", "/"), step] : [step])),
    );
  }

  /**
   * @param {number[]} dirs One directory, or the rest of a level.
   * @param {Box} box
   * @param {number} level
   * @param {Paint} paint
   */
  draw(dirs, box, level, paint) {
    const { atlas, state } = this;
    const [dir, isRest] = [dirs[0], dirs.length > 1];
    const inner = { x: box.x + 3, y: box.y + HEADER, width: box.width - 6, height: box.height - HEADER - 3 };
    const isWorthIt = level < LEVELS || inner.width * inner.height > LARGE;
    const mayOpen = level === 0 || (!isRest && isWorthIt && inner.width > 56 && inner.height > 30);
    const children = mayOpen ? atlas.children(dir).slice(level === 0 ? state.page * PAGE : 0) : [];
    const fits = children.length <= PAGE && children.length * ROOM < inner.width * inner.height;
    const isOpen = children.length > 0 && (level === 0 || fits);
    const element = this.tileElement(dirs, box, isOpen, paint);
    this.tiles.push({ dir, isRest, level, box, element });
    if (!isOpen) return;

    const groups = children.slice(0, PAGE).map((child) => [child]);
    const weights = groups.map(([child]) => atlas.size[child]);
    const total = weights.reduce((a, b) => a + b);
    if (children.length > PAGE) {
      groups.push(children.slice(PAGE));
      weights.push(total / 16);
    }
    // Beside a huge directory, a small one still has to be large enough to click.
    const least = (total * (level === 0 ? 4 : 0.5) * ROOM) / (inner.width * inner.height);
    const boxes = squarify(
      weights.map((weight) => Math.max(weight, least)),
      inner,
    );
    groups.forEach((group, at) => this.draw(group, boxes[at], level + 1, paint));
  }

  /** @param {number[]} dirs @param {Box} box @param {boolean} isOpen @param {Paint} paint */
  tileElement(dirs, box, isOpen, paint) {
    const [{ atlas }, dir, isRest] = [this, dirs[0], dirs.length > 1];
    const { kind, mark, figure } = paint.of(dirs, !isOpen);
    const name = isRest ? `${number(dirs.length)} more…` : atlas.name(dir);
    const summary = isRest ? count(dirs.length, "more directory") : this.describe(dir);
    const isBeside = isOpen || box.height <= 38;
    const hasFigure = box.width > (isBeside ? 110 : figure.length * 8 + 12) && box.height > 17;
    const room = box.width - 9 - (mark ? 14 : 0) - (hasFigure && isBeside ? figure.length * 7 + 12 : 0);
    const font = `${isOpen ? "650 12px" : "11px"} ${this.family}`;
    const element = el(
      "div",
      {
        id: `tile-${this.tiles.length}`,
        class: `tile ${kind} ${isOpen ? "open" : box.height > 38 ? "tall" : ""}`,
        role: "option",
        "aria-selected": false,
        "aria-label": summary,
        title: summary,
      },
      box.width > 34 && box.height > 17 && el("b", "", mark && `${mark} `, fitted(name, room, font)),
      hasFigure && el("span", "", figure),
      !isOpen &&
        !isRest &&
        atlas.size[dir] > 1 &&
        box.width > 120 &&
        box.height > 56 &&
        el("small", "", count(atlas.size[dir], "directory")),
    );
    const [left, top] = [Math.round(box.x), Math.round(box.y)];
    const [width, height] = [Math.round(box.x + box.width) - left, Math.round(box.y + box.height) - top];
    Object.assign(element.style, {
      left: `${left}px`,
      top: `${top}px`,
      width: `${width}px`,
      height: `${height}px`,
    });
    return element;
  }

  /** @param {number} dir */
  describe(dir) {
    const {
      atlas,
      state: { cost },
    } = this;
    const [share, worst, below] = [atlas.share(dir, cost), atlas.worst[cost][dir], atlas.size[dir] - 1];
    const own = `${atlas.paths[dir]}: ${number(atlas.tokens(dir, cost))} tokens, ${percent(share)} of the ${cost} budget`;
    if (below === 0) return own;
    return `${own}. ${count(below, "directory")} below${worst > share ? `, up to ${percent(worst)}` : ""}`;
  }
}
