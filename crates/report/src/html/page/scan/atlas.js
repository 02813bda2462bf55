// Answers questions about the embedded tables. It only looks up and adds up: what loads was decided in Rust.

/* exported Atlas, PAGE */

/** The directories of one level that are drawn at once. The rest share a tile, which leads to them. */
const PAGE = 120;

class Atlas {
  /** @param {ScanData} data */
  constructor(data) {
    const { depth, name, profile } = data.directories;
    this.data = data;
    this.length = depth.length;
    this.parent = new Int32Array(this.length).fill(-1);
    /** Directories in each subtree, its top included. They follow the top without a gap. */
    this.size = new Int32Array(this.length).fill(1);
    this.firstCause = new Int32Array(this.length);
    /** How many directories have each profile. */
    this.members = new Int32Array(data.profiles.length);
    this.paths = [data.top];
    /** By its own path, and by that of each link to it. */
    this.fileByPath = new Map(data.links);
    data.files.forEach((file, at) => this.fileByPath.set(file.path, at));

    /** @type {number[]} */
    const open = [];
    for (let dir = 0, causes = 0; dir < this.length; dir++) {
      open[depth[dir]] = dir;
      this.members[profile[dir]]++;
      this.firstCause[dir] = causes;
      causes += this.profile(dir)[3].length;
      if (dir === 0) continue;
      const parent = (this.parent[dir] = open[depth[dir] - 1]);
      const above = this.paths[parent] === "." ? "" : `${this.paths[parent]}/`;
      this.paths.push(above + data.names[name[dir]]);
    }
    for (let dir = this.length - 1; dir > 0; dir--) this.size[this.parent[dir]] += this.size[dir];
    this.dirByPath = new Map(this.paths.map((path, dir) => [path, dir]));

    const spots = data.findings.flatMap((finding) => [finding, ...finding.related]);
    const named = [...data.skips.map(([path]) => path), ...spots.map(({ path }) => path)];
    /** The other paths that the report names: files that never load, missing ones, settings and skills. */
    this.unloaded = new Set(named.filter((path) => !this.fileByPath.has(path) && !this.dirByPath.has(path)));

    /** The highest share of a budget in each subtree. */
    this.worst = {
      launch: this.fold((dir) => this.share(dir, "launch"), Math.max),
      read: this.fold((dir) => this.share(dir, "read"), Math.max),
    };
  }

  /**
   * Combines a value over every subtree.
   * @param {(dir: number) => number} own
   * @param {(a: number, b: number) => number} combine
   */
  fold(own, combine) {
    const values = Float64Array.from(this.paths, (_, dir) => own(dir));
    for (let dir = this.length - 1; dir > 0; dir--) {
      values[this.parent[dir]] = combine(values[this.parent[dir]], values[dir]);
    }
    return values;
  }

  /** @param {number} dir */
  name(dir) {
    return this.data.names[this.data.directories.name[dir]] || this.data.name || ".";
  }

  /** @param {number} dir */
  label(dir) {
    return this.paths[dir] === "." ? `${this.data.name} (root)` : this.paths[dir];
  }

  /** Largest first. @param {number} dir */
  children(dir) {
    const children = [];
    for (let child = dir + 1; child < dir + this.size[dir]; child += this.size[child]) children.push(child);
    return children.sort((a, b) => this.size[b] - this.size[a]);
  }

  /** The nearest directory of this report that holds a path. @param {string} path */
  home(path) {
    for (let end = path.length; end > 0; end = path.lastIndexOf("/", end - 1)) {
      const dir = this.dirByPath.get(path.slice(0, end));
      if (dir !== undefined) return dir;
    }
    return 0;
  }

  /** The view of the map that has a directory among its siblings. @param {number} dir */
  around(dir) {
    if (dir === 0) return { zoom: 0, page: 0 };
    const zoom = this.parent[dir];
    return { zoom, page: Math.floor(this.children(zoom).indexOf(dir) / PAGE) };
  }

  /** @param {number} dir */
  lastPage(dir) {
    return Math.max(0, Math.ceil(this.children(dir).length / PAGE) - 1);
  }

  /** @param {number} top @param {number} dir */
  contains(top, dir) {
    return top <= dir && dir < top + this.size[top];
  }

  /** @param {number} dir */
  profile(dir) {
    return this.data.profiles[this.data.directories.profile[dir]];
  }

  /** Costliest first. @param {Profile} profile @param {Cost} cost */
  contexts(profile, cost) {
    return cost === "launch" ? [profile[2]] : profile[3];
  }

  /** @param {number} dir @param {Cost} cost */
  budget(dir, cost) {
    return this.profile(dir)[cost === "launch" ? 0 : 1];
  }

  /** @param {number} dir @param {Cost} cost */
  tokens(dir, cost) {
    return this.data.contexts[this.contexts(this.profile(dir), cost)[0]][0];
  }

  /** @param {number} dir @param {Cost} cost */
  share(dir, cost) {
    // Nothing, out of a budget of nothing, is within it.
    return this.tokens(dir, cost) / this.budget(dir, cost) || 0;
  }

  /**
   * The file that causes a directory's nth read, or nothing if any does.
   * @param {number} dir
   * @param {number} nth
   */
  cause(dir, nth) {
    return this.data.names[this.data.directories.causes[this.firstCause[dir] + nth]];
  }

  /** In order. A read adds to the launch at the root. @param {number} context @param {Cost} cost */
  loads(context, cost) {
    const own = this.data.contexts[context][1];
    return (cost === "read" ? this.data.contexts[0][1].concat(own) : own).map((at) => this.data.loads[at]);
  }

  /** For each file, how many directories load it. @param {Cost} cost */
  reach(cost) {
    const reach = new Int32Array(this.data.files.length);
    const countedFor = new Int32Array(reach.length).fill(-1);
    this.data.profiles.forEach((profile, at) => {
      for (const context of this.contexts(profile, cost)) {
        for (const [file] of this.loads(context, cost)) {
          if (countedFor[file] !== at) reach[file] += this.members[at];
          countedFor[file] = at;
        }
      }
    });
    return reach;
  }

  /** How often each context loads a file, which can be twice. @param {number} file @param {Cost} cost */
  occurrences(file, cost) {
    const { contexts, loads } = this.data;
    const own = contexts.map((context) => context[1].reduce((n, at) => n + Number(loads[at][0] === file), 0));
    return cost === "read" ? own.map((n) => n + own[0]) : own;
  }

  /** For each directory, whether it loads a file. @param {number} file @param {Cost} cost */
  loaders(file, cost) {
    const times = this.occurrences(file, cost);
    const byProfile = this.data.profiles.map((profile) =>
      this.contexts(profile, cost).some((at) => times[at] > 0),
    );
    return this.data.directories.profile.map((at) => byProfile[at]);
  }

  /**
   * What cutting tokens from a file would save. Another read can become a directory's costliest, so each
   * directory's reads are compared again.
   * @param {number} file
   * @param {Cost} cost
   */
  savings(file, cost) {
    const times = this.occurrences(file, cost);
    return (/** @type {number} */ cut) => {
      const sum = { tokens: 0, over: 0, mended: 0 };
      this.data.profiles.forEach((profile, at) => {
        const contexts = this.contexts(profile, cost);
        if (!contexts.some((context) => times[context] > 0)) return;
        const budget = profile[cost === "launch" ? 0 : 1];
        const before = this.data.contexts[contexts[0]][0];
        const after = Math.max(
          ...contexts.map((context) => this.data.contexts[context][0] - cut * times[context]),
        );
        sum.tokens += (before - after) * this.members[at];
        if (before > budget) sum.over += this.members[at];
        if (before > budget && after <= budget) sum.mended += this.members[at];
      });
      return sum;
    };
  }
}
