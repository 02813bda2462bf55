// The address holds the whole view, and Back undoes one step.

import assert from "node:assert/strict";
import { test } from "node:test";

import { visit } from "./browser.js";
import { shop } from "./repos.js";

/** @typedef {import("playwright-core").Page} Page */

const repo = shop();
const map = repo.report("scan");
const HEADER = { position: { x: 12, y: 8 } };

/** @param {Page} page @param {string} path */
const tile = (page, path) => page.locator(`.tile[title^="${path}:"]`);
/** @param {Page} page @param {string} title */
const shows = (page, title) => page.locator(".panel h2").getByText(title, { exact: true }).waitFor();

/** Opens the page anew, as someone who was sent the address would. @param {Page} page @param {string} hash */
async function open(page, hash) {
  await page.goto(`${page.url().split("#")[0]}#${hash}`);
  await page.reload();
}

test("Back retraces tiles, files and costs one at a time", () =>
  visit(map, async (page) => {
    await tile(page, "apps/admin").click(HEADER);
    await tile(page, "services/payments").click(HEADER);
    await tile(page, "services/payments").click(HEADER);
    await page.locator(".load > button").getByText("services/CLAUDE.md").click();
    await page.keyboard.press("R");
    await page.getByText("Is loaded after a read in").waitFor();
    await page.goBack();
    await page.getByText("Loads at launch in").waitFor();
    for (const title of ["services/payments", "apps/admin", "shop (root)"]) {
      await page.goBack();
      await shows(page, title);
    }
    await page.goForward();
    await shows(page, "apps/admin");
  }));

test("a run of arrow keys is one step", () =>
  visit(map, async (page) => {
    await tile(page, "services/payments").click(HEADER);
    for (const key of ["ArrowRight", "ArrowLeft", "ArrowRight"]) await page.keyboard.press(key);
    await shows(page, "apps");
    await page.goBack();
    await shows(page, "services/payments");
  }));

test("the address holds the read, the cut and the list", () =>
  visit(map, async (page) => {
    await open(page, "cost=read&dir=services/orders/models");
    const costliest = await page.locator(".total b").innerText();
    await page.locator("#read").selectOption({ index: 1 });
    const chosen = await page.locator(".total b").innerText();
    await page.reload();
    assert.notEqual(chosen, costliest);
    assert.equal(await page.locator(".total b").innerText(), chosen);

    await page.locator(".load > button").getByText("services/CLAUDE.md").click();
    await page.getByRole("spinbutton").fill("123");
    await page.getByRole("button", { name: "Launch", exact: true }).click();
    await page.getByRole("button", { name: "Heaviest files" }).click();
    await page.reload();
    assert.equal(await page.getByRole("spinbutton").inputValue(), "123");
    assert.match(await page.locator(".savings").innerText(), /29\s+3,567/);
    assert.match(await page.locator(".rankings th").first().innerText(), /File/);
    await page.keyboard.press("Escape");
    await shows(page, "services/orders/models");
  }));

test("a typed directory is found however it is spelled, or the page says that it is gone", () =>
  visit(map, async (page) => {
    for (const typed of ["apps/admin/", "./apps/admin", "/apps%5Cadmin"]) {
      await open(page, `dir=${typed}`);
      await shows(page, "apps/admin");
      assert.deepEqual(await page.locator(".trail button").allInnerTexts(), ["shop", "apps", "admin"]);
      assert.equal(await tile(page, "apps/admin").getAttribute("aria-selected"), "true");
      assert.equal(await page.getByRole("alert").count(), 0);
    }
    await open(page, "dir=apps/gone/src&file=gone.md&page=99");
    await shows(page, "apps");
    assert.match(await page.getByRole("alert").innerText(), /no directory apps\/gone\/src.*gone\.md/);
  }));

test("the history's address holds the commit and the order", () =>
  visit(repo.report("log"), async (page) => {
    const first = page.locator("tbody button").first();
    await page.getByRole("button", { name: "Change", exact: true }).click();
    assert.equal(await first.innerText(), "Describe the apps");
    await first.click();
    await page.reload();
    await shows(page, "Describe the apps");
    assert.equal(await first.innerText(), "Describe the apps");
    await page.goBack();
    await shows(page, "Document the test matrix");

    await open(page, `commit=${repo.git("rev-parse", "--short", "HEAD")}`);
    await shows(page, "Describe the components");
    await open(page, "commit=0000000");
    assert.match(await page.getByRole("alert").innerText(), /no commit 0000000/);
  }));

test("the audit's address holds the worktree and the tab", () =>
  visit(repo.report("audit"), async (page) => {
    await page.locator("tbody button").click();
    await page.getByRole("button", { name: "Memory" }).click();
    await page.reload();
    await page.getByRole("heading", { name: "Auto memory" }).waitFor();
    await page.goBack();
    await shows(page, ".");
  }));
