import assert from "node:assert/strict";
import { AWKWARD_FUNCTION, AWKWARD_THREAD } from "./harness.mjs";

/** @type {import("./harness.mjs").Checks} */
export const svgChecks = {
  async "the picture keeps names, zooms and searches"({ page }) {
    const labels = () =>
      page.$$eval("#boxes svg:not([display=none]) text", (all) =>
        all.map((text) => text.textContent),
      );
    await page.goto(`file://${process.cwd()}/shop.svg`);
    const all = await labels();
    assert.deepEqual(all.slice(0, 3), [AWKWARD_FUNCTION, "main", AWKWARD_THREAD]);

    const parse = page.locator("#boxes svg", { hasText: "parse" });
    await parse.locator("rect").click();
    assert.deepEqual(await labels(), ["copy", "parse", "main", "app", "all"]);
    assert.equal(await parse.getAttribute("width"), "100%");
    await page.keyboard.press("Escape");
    assert.deepEqual(await labels(), all);

    page.once("dialog", (dialog) => dialog.accept("walk"));
    await page.click("#search");
    assert.equal(await page.textContent("#search"), "walk: 30.00%");
  },
};
