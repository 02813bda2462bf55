// The page of `scan`, by mouse and by keyboard.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { visit } from "./browser.js";
import { Repo, guide, shop } from "./repos.js";

/** @typedef {import("playwright-core").Page} Page */

const repo = shop();
const report = repo.report("scan");
/** The corner of a tile, which those inside it leave free. */
const HEADER = { position: { x: 12, y: 8 } };

/** @param {Page} page @param {string} path */
const tile = (page, path) => page.locator(`.tile[title^="${path}:"]`);
/** @param {Page} page */
const title = (page) => page.locator(".panel h2").innerText();
/** @param {Page} page */
const trail = (page) => page.locator(".trail button").allInnerTexts();
/** @param {Page} page @param {string} name */
const part = (page, name) => page.locator(".part", { has: page.getByRole("heading", { name }) });
/** @param {number} n */
const figure = (n) => n.toLocaleString("en-US");

/** @param {Page} page @param {string} query */
async function search(page, query) {
  await page.keyboard.press("/");
  await page.keyboard.type(query);
  await page.keyboard.press("Enter");
}

/** @param {Page} page @param {string} path What `explain` is asked about. */
async function assertAgreesWithExplain(page, path) {
  /** @type {{tokens: number, at_launch: {path: string}[], on_read: {loads: {path: string}[]}[]}} */
  const { tokens, at_launch, on_read } = JSON.parse(repo.run("explain", path, "--format", "json"));
  const paths = [...at_launch, ...on_read.flatMap((read) => read.loads)].map((load) => load.path);
  assert.deepEqual(await page.locator(".load > button").allInnerTexts(), paths);
  assert.equal(await page.locator(".stack > div > span").count(), paths.length);
  assert.equal(await page.locator(".total b").innerText(), figure(tokens));
}

test("a click shows a directory's context, sections and findings", () =>
  visit(report, async (page) => {
    await tile(page, "services/payments").click(HEADER);
    await assertAgreesWithExplain(page, "services/payments");
    assert.match(await part(page, "Loads").innerText(), /imported by CLAUDE\.md:\d+[^]*## Refunds/);
    await page.getByRole("button", { name: /1 error.*↓/ }).click();
    assert.match(await page.locator(".part:focus").innerText(), /over the launch budget/);

    await tile(page, "apps/storefront").click(HEADER);
    assert.match(await part(page, "Does not load").innerText(), /storefront\/AGENTS\.md\s+hidden by/);
    assert.doesNotMatch(await part(page, "Findings").innerText(), /over the launch budget/);
  }));

test("a directory over its budget is marked by more than colour", () =>
  visit(report, async (page) => {
    assert.match(await tile(page, "services/payments").innerText(), /▲ payments\s+1\d\d%/);
    await page.getByRole("button", { name: "Read", exact: true }).click();
    assert.match(await tile(page, "services/payments").innerText(), /^payments\s+\d\d%/);
  }));

test("each read of a directory can be chosen", () =>
  visit(report, async (page) => {
    await page.keyboard.press("r");
    await search(page, "orders models");
    await assertAgreesWithExplain(page, "services/orders/models/schema.sql");
    await page.locator("#read").selectOption({ index: 1 });
    await assertAgreesWithExplain(page, "services/orders/models/index.ts");
    await page.getByText("1 scoped rule that this read does not match").click();
    assert.match(await part(page, "Does not load").innerText(), /sql\.md\s+\*\*\/\*\.sql/);
  }));

test("zooms by double click and by the trail, and the address follows", () =>
  visit(report, async (page) => {
    await tile(page, "services/payments").dblclick(HEADER);
    assert.deepEqual(await trail(page), ["shop", "services", "payments"]);
    assert.equal(await tile(page, "apps").count(), 0);
    await page.locator(".trail").getByText("services").click();
    assert.equal(await title(page), "services");
    await page.goBack();
    await page.locator(".trail").getByText("payments").waitFor();
    await page.reload();
    assert.equal(await title(page), "services/payments");
  }));

test("works by keyboard alone", () =>
  visit(report, async (page) => {
    /** @param {string} selector */
    const tabTo = async (selector) => {
      for (let n = 0; n < 40 && !(await page.locator(`${selector}:focus`).count()); n++) {
        await page.keyboard.press("Tab");
      }
    };
    await tabTo(".map");
    for (const [key, chosen, zoom] of [
      ["ArrowRight", "services", "shop"],
      ["ArrowRight", "apps", "shop"],
      ["Enter", "apps", "apps"],
      ["ArrowDown", "apps/storefront", "apps"],
      ["Escape", "apps", "shop"],
      ["Home", "shop (root)", "shop"],
    ]) {
      await page.keyboard.press(key);
      assert.deepEqual([await title(page), (await trail(page)).at(-1)], [chosen, zoom], key);
    }
    await tabTo(".load > button");
    await page.keyboard.press("Enter");
    assert.equal(await title(page), "CLAUDE.md");
    assert.equal(await page.locator(".panel:focus").count(), 1);
  }));

test("a file shows where it loads, and the saving that cutting a section really brings", () =>
  visit(report, async (page) => {
    /** @param {Repo} of */
    const total = (of) => {
      /** @type {{contexts: {tokens: number}[], directories: {launch: number}[]}} */
      const { contexts, directories } = JSON.parse(of.run("scan", "--format", "json"));
      return directories.reduce((sum, { launch }) => sum + contexts[launch].tokens, 0);
    };
    await search(page, "services/CLAUDE.md");
    assert.match(await part(page, "Loads at launch in").innerText(), /services\s+and 28 below/);
    assert.match(await tile(page, "services/orders").innerText(), /●/);
    assert.doesNotMatch(await tile(page, "apps").innerText(), /●/);

    await page.getByRole("button", { name: "## Deploying" }).click();
    const [directories, saved, mended] = await page
      .locator(".savings tbody tr")
      .first()
      .locator("td")
      .allInnerTexts();
    const real =
      total(repo) - total(shop().write({ "services/CLAUDE.md": guide("services", { Queues: 18 }) }));
    assert.deepEqual([directories, mended], ["29", "8 of 8"]);
    // A section is counted by itself, without the blank line after it.
    assert.ok(Math.abs(Number(saved.replace(",", "")) - real) <= 29 * 2, `${saved} against ${real}`);
  }));

test("a scoped rule opens on the reads that load it", () =>
  visit(report, async (page) => {
    await search(page, "sql.md");
    assert.deepEqual(await page.locator(".places button").allInnerTexts(), ["services/orders/models"]);
  }));

test("the lists rank directories and files, and lead to them", () =>
  visit(report, async (page) => {
    const first = page.locator(".rankings tbody button").first();
    await first.click();
    assert.equal(await title(page), "services/payments");
    await page.getByRole("button", { name: "Heaviest files" }).click();
    await first.click();
    assert.equal(
      await title(page),
      JSON.parse(repo.run("scan", "--by-file", "--format", "json")).files[0].path,
    );
  }));

test("no directory hides among hundreds", () => {
  const files = Array.from({ length: 300 }, (_, n) => [`p${String(n).padStart(3, "0")}/a.ts`, ""]);
  const wide = new Repo("wide").write({
    ...Object.fromEntries(files),
    "p299/CLAUDE.md": guide("the last", { Notes: 10 }),
    "ctxgate.toml": "[budget]\nlaunch = 100\n",
  });
  return visit(wide.report("scan"), async (page) => {
    await page.getByRole("option", { name: "180 more directories" }).getByText("▲").click();
    await page.getByRole("option", { name: "60 more directories" }).getByText("▲").click();
    assert.match(await tile(page, "p299").innerText(), /▲/);
    await search(page, "p150");
    assert.equal(await tile(page, "p150").getAttribute("aria-selected"), "true");
    await search(page, "nowhere");
    assert.equal(await page.getByRole("status").innerText(), "Nothing matches.");
  });
});

test("a scan of one directory has it at the top", () =>
  visit(repo.report("scan", "services"), async (page) => {
    await page.keyboard.press("r");
    await tile(page, "services/search/src").click(HEADER);
    await assertAgreesWithExplain(page, "services/search/src/index.ts");
    assert.deepEqual(await trail(page), ["services"]);
  }));

test("a finding leads to its directories and files, and search finds every path", () => {
  const linked = shop().write({ "docs/shared.md": "Be brief.\n" });
  fs.symlinkSync("../docs/shared.md", path.join(linked.root, "infra/CLAUDE.md"));
  return visit(linked.report("scan"), async (page) => {
    const list = page.locator(".rankings");
    await list.getByRole("button", { name: /^Findings/ }).click();
    await list.getByRole("button", { name: "services/payments", exact: true }).first().click();
    assert.equal(await title(page), "services/payments");
    await list.getByRole("button", { name: "apps/storefront/AGENTS.md:1" }).click();
    assert.match(await page.locator(".panel").innerText(), /does not load[^]*hidden by/i);

    await search(page, "infra/CLAUDE.md");
    assert.equal(await title(page), "docs/shared.md");
    await search(page, "storefront agents");
    assert.equal(await title(page), "apps/storefront/AGENTS.md");
  });
});

test("the costliest stand out where all are over budget, and long names keep their ends", () => {
  const name = (/** @type {string} */ end) => `${"a-very-long-name-".repeat(12)}${end}`;
  const over = new Repo("over").write({
    "ctxgate.toml": "[budget]\nlaunch = 10\n",
    "CLAUDE.md": guide("all", { Notes: 5 }),
    [`${name("light")}/a.ts`]: "",
    [`${name("heavy")}/CLAUDE.md`]: guide("heavy", { Notes: 40 }),
  });
  return visit(over.report("scan"), async (page) => {
    const colour = (/** @type {string} */ end) =>
      tile(page, name(end)).evaluate((one) => getComputedStyle(one).backgroundColor);
    assert.notEqual(await colour("light"), await colour("heavy"));
    assert.match(await tile(page, name("heavy")).locator("b").innerText(), /^▲ a-very.*….*heavy$/);
  });
});

test("listings and tasks have the figures of the JSON", () => {
  const skilled = shop().commit("Add a skill", {
    ".claude/skills/ship/SKILL.md": "---\ndescription: Ships a release to the shop.\n---\nSteps.\n",
  });
  const { directories, tasks } = JSON.parse(skilled.run("scan", "--tasks", "--format", "json"));
  return visit(skilled.report("scan"), async (page) => {
    assert.ok(
      (await page.locator(".listings").innerText()).startsWith(`+ ${directories[0].listing_tokens} for`),
    );
    assert.ok(
      (await page.locator(".stat", { hasText: "Median" }).innerText()).includes(figure(tasks.median)),
    );
  });
});
