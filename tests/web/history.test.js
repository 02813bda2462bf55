// The pages of `log` and `audit`.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { visit } from "./browser.js";
import { Repo, guide, shop } from "./repos.js";

test("log marks and names regressions, and steps through commits", () => {
  const repo = shop();
  return visit(repo.report("log"), async (page) => {
    const title = page.locator(".panel h2");
    assert.equal(await title.innerText(), "Document the test matrix");
    assert.match(await page.locator(".panel").innerText(), /docs\/testing\.md grew by/);
    assert.equal(await page.locator(".marker.error").count(), 2);

    await page.getByText(`${repo.git("rev-parse", "HEAD~5").slice(0, 7)} Describe the services`).click();
    for (const [key, subject] of [
      ["ArrowRight", "Scope the rules for SQL"],
      ["ArrowDown", "Describe the services"],
      ["End", "Describe the components"],
      ["ArrowRight", "Describe the components"],
      ["Home", "Start the monorepo"],
    ]) {
      await page.keyboard.press(key);
      assert.equal(await title.innerText(), subject, key);
    }
    await page.locator(".marker.fixed").click();
    assert.match(await page.locator(".panel").innerText(), /✓ fixed\s+broken-import/);

    assert.equal(await page.getByRole("button", { name: "Add a health check" }).count(), 0);
    await page.getByRole("button", { name: "All commits" }).click();
    await page.getByRole("button", { name: "Add a health check" }).click();
    assert.equal(await title.innerText(), "Add a health check");
  });
});

test("the chart begins where the instructions do, and a click on it finds the nearest commit", () => {
  const repo = new Repo("late").commit("One", {}).commit("Two", {}).commit("Three", {});
  repo.commit("Instruct", { "CLAUDE.md": "Be brief.\n" }).commit("Last", {});
  return visit(repo.report("log"), async (page) => {
    assert.match(await page.locator(".history .bar").first().innerText(), /after 3 commits without/);
    await page.locator(".chart").click({ position: { x: 400, y: 120 } });
    assert.equal(await page.locator(".panel h2").innerText(), "Instruct");
  });
});

test("audit puts unusual worktrees first, sorts, filters, and lists memory", () => {
  const repo = shop();
  for (const name of ["a-plain", "b-local", "c-gone"]) repo.git("worktree", "add", "--quiet", `../${name}`);
  fs.rmSync(path.join(repo.base, "c-gone"), { recursive: true });
  const memory = `../home/.claude/projects/${repo.root.replace(/[^a-z0-9]/gi, "-")}/memory`;
  repo.write({
    "../b-local/CLAUDE.local.md": `${guide("my desk", { Notes: 10 })}\n@./lost.md\n`,
    [`${memory}/MEMORY.md`]: "- [Tastes](tastes.md)\n",
    [`${memory}/tastes.md`]: "---\ntype: user\n---\nPrefers tabs.\n",
  });
  return visit(repo.report("audit"), async (page) => {
    const [names, panel] = [page.locator("tbody tr:visible button"), page.locator(".panel")];
    assert.deepEqual(await names.allInnerTexts(), [". (this one)", "c-gone", "b-local", "a-plain"]);
    await page.getByRole("button", { name: "Root launch" }).click();
    assert.match(await page.locator("tbody tr").first().innerText(), /b-local[^]*\+\d+/);

    await names.first().click();
    assert.match(await panel.innerText(), /only here[^]*lost\.md[^]*shared with/i);
    await page.keyboard.press("ArrowDown");
    assert.equal(await panel.locator("h2").innerText(), ".");

    await page.getByRole("searchbox").fill("missing");
    assert.deepEqual(await names.allInnerTexts(), ["c-gone"]);

    await page.getByRole("button", { name: "Memory" }).click();
    await panel.locator("summary").click();
    assert.match(await panel.innerText(), /1 of 1 line load[^]*tastes\.md/);
    assert.doesNotMatch(await page.content(), /Prefers tabs/);
  });
});

test("log names its repository and its peak, and what grew in a commit that trips no check", () => {
  const repo = new Repo("quiet")
    .commit("Start", { "CLAUDE.md": "Be brief.\n", "api/CLAUDE.md": "Be exact.\n" })
    .commit("Explain the API", { "api/CLAUDE.md": guide("the API", { Routes: 9 }) })
    .commit("Trim the API", { "api/CLAUDE.md": "Be exact.\n" });
  return visit(repo.report("log"), async (page) => {
    assert.equal(await page.locator("h1").innerText(), "quiet");
    assert.match((await page.locator(".label").first().textContent()) ?? "", /Explain the API/);
    await page.locator(".stat", { hasText: "peak" }).getByRole("button", { name: "Explain the API" }).click();
    assert.match(
      await page.locator(".panel").innerText(),
      /api\/CLAUDE\.md\s+\d+ → \d+\s+\+\d+[^]*grew\s+api: launch/i,
    );
  });
});

test("audit names the files that make a worktree differ, and groups the faults of memory", () => {
  const repo = shop();
  repo.git("worktree", "add", "--quiet", "../behind", "HEAD~2");
  const memory = `../home/.claude/projects/${repo.root.replace(/[^a-z0-9]/gi, "-")}/memory`;
  const links = Array.from({ length: 30 }, (_, n) => `- [Note ${n}](note-${n}.md)\n`);
  repo.write({ [`${memory}/MEMORY.md`]: links.join("") });
  return visit(repo.report("audit"), async (page) => {
    const panel = page.locator(".panel");
    await page.getByRole("button", { name: "behind" }).click();
    const files = await panel.locator(".changes").innerText();
    assert.match(files, /packages\/ui\/CLAUDE\.md\s+missing here\s+−\d+/);
    assert.match(files, /docs\/testing\.md\s+\d+ → \d+\s+−\d+/);

    await page.getByRole("button", { name: "Memory (30 findings)" }).click();
    assert.match(await panel.locator(".group > details > summary").innerText(), /30\s+memory-index/);
    await panel.getByRole("searchbox").fill("note-17");
    assert.match(await panel.locator(".finding").innerText(), /note-17\.md/);
  });
});
