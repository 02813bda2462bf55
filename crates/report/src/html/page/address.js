// Keeps a page's view in its address, so that the view can be sent to someone and Back returns to the last one.

/* exported addressParts, record */

/** The kind of small move that made the newest entry of the history. @type {string | undefined} */
let lastRun;
addEventListener("popstate", () => (lastRun = undefined));

function addressParts() {
  return new URLSearchParams(location.hash.slice(1));
}

/**
 * Adds a step to the history, unless the view is the same as before.
 * @param {URLSearchParams} before
 * @param {URLSearchParams} after
 * @param {string} [run] Names a kind of small move, such as a slider's. Several in a row make one step.
 */
function record(before, after, run) {
  if (String(before) === String(after)) return;
  try {
    history[run && run === lastRun ? "replaceState" : "pushState"](null, "", `#${after}`);
  } catch {
    // Sandboxed viewers forbid this, and browsers limit its rate. The page works without an address.
  }
  lastRun = run;
}
