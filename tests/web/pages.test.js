// What holds for every page.

import assert from "node:assert/strict";
import { test } from "node:test";

import { visit } from "./browser.js";
import { Repo, shop } from "./repos.js";

const MARKUP = "</script><img/src=x/onerror=alert(1)>";
const NAME = `<img src=x onerror=alert(1)>"'&amp;\u202egnp`;

const hostile = new Repo("<b>").commit(MARKUP, {
  "CLAUDE.md": `# ${MARKUP}\n\nText.\n\n# <!--<script>\n\n@./missing.md\n`,
  [`${NAME}/CLAUDE.md`]: "Inside.\n",
  "__proto__/constructor/a.ts": "",
});
hostile.git("switch", "--quiet", "--create", MARKUP);
const usual = shop();

for (const command of ["scan", "log", "audit"]) {
  test(`${command} shows a repository's markup as text`, () =>
    visit(hostile.report(command), async (page) => {
      assert.ok((await page.locator("main").innerText()).includes(MARKUP));
      assert.equal(await page.locator("img").count(), 0);
      assert.equal(await page.locator("script").count(), 2);
    }));

  test(`${command} opens for an empty repository`, () =>
    visit(new Repo("empty").report(command), async (page) => {
      assert.match(await page.locator("main").innerText(), /No (instructions|commits|findings)/);
      assert.doesNotMatch(await page.locator("body").innerText(), /NaN|undefined|Infinity/);
    }));

  test(`${command} follows the system's theme and the switch, and fits a phone`, () =>
    visit(usual.report(command), async (page) => {
      const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
      const light = await background();
      await page.emulateMedia({ colorScheme: "dark" });
      assert.notEqual(await background(), light);
      await page.getByRole("button", { name: "light and dark" }).click();
      assert.equal(await background(), light);
      await page.reload();
      assert.equal(await background(), light);

      await page.setViewportSize({ width: 390, height: 800 });
      await page.waitForFunction(() => document.documentElement.scrollWidth <= 390);
    }));

  test(`${command} brings a row's details into view in a narrow window`, () =>
    visit(usual.report(command), async (page) => {
      await page.setViewportSize({ width: 800, height: 400 });
      await page.locator("tbody button").last().click();
      const box = await page.locator(".panel h2").boundingBox();
      assert.ok(box && box.y >= 0 && box.y + box.height <= 400, JSON.stringify(box));
    }));
}

test("a name cannot turn the text around it, and survives the address", () =>
  visit(hostile.report("scan"), async (page) => {
    await page.getByRole("option", { name: "onerror" }).click();
    await page.reload();
    assert.equal(await page.locator(".panel h2").innerText(), NAME.replace("\u202e", "\\u{202e}"));
  }));

test("the content policy refuses markup from a string, and styles that are not the page's", () =>
  visit(usual.report("scan"), async (page, faults) => {
    const parse = () => page.evaluate(() => document.createRange().createContextualFragment("<b></b>"));
    await assert.rejects(parse, /TrustedHTML/);
    await assert.rejects(page.addStyleTag({ content: "body { display: none }" }), /Content Security Policy/);
    assert.ok(await page.locator("main").isVisible());
    faults.length = 0;
  }));
