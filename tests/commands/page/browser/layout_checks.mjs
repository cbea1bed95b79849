import assert from "node:assert/strict";
/** @import { Reader } from "./reader.mjs" */

/**
 * Whether all of an element's text can be seen in the panel of details, without scrolling.
 * @param {Reader} reader
 * @param {string} selector
 */
function isWhole(reader, selector) {
  return reader.page.evaluate((one) => {
    const [part, panel] = [one, "#detail-panel"].map((each) => document.querySelector(each));
    const { right, bottom, width } = part.getBoundingClientRect();
    const isOnTop = document.elementFromPoint(right - 2, bottom - 4) === part;
    return (
      isOnTop &&
      width > 0 &&
      part.scrollWidth <= part.clientWidth &&
      right <= panel.getBoundingClientRect().right
    );
  }, selector);
}

/** @type {import("./harness.mjs").Checks} */
export const layoutChecks = {
  async "a long name leaves room for its figures, and a long path for its problem"(reader) {
    await reader.open("names.html", "#details=source");
    for (const width of [820, 1024, 1400]) {
      await reader.resize(width);
      await reader.search("nnn");
      assert.equal(await reader.text("#selected-figures"), "9.10% self · 9.10% total");
      assert.ok(await isWhole(reader, "#selected-figures"), `figures at ${width}`);
      await reader.search("merge");
      assert.equal(await reader.text("#details .problem"), " was not found");
      assert.ok(await isWhole(reader, "#details .problem"), `problem at ${width}`);
      assert.ok(await isWhole(reader, "#details .file-name"), `file at ${width}`);
    }
  },

  async "names have room at any width"(reader) {
    for (const page of ["release.html", "waits.html"]) {
      await reader.open(page);
      for (const width of [520, 820, 1024, 1400]) {
        await reader.resize(width);
        assert.ok((await reader.place("#function-rows .name")).width > 170, `${page} at ${width}`);
        assert.ok(await reader.page.evaluate(() => document.body.scrollWidth <= innerWidth));
      }
    }
  },

  async "the gaps between panels can be dragged"(reader) {
    await reader.open("crowd.html");
    const sizes = {};
    for (const [panel, side, right, down, growth] of [
      ["#timeline", "height", 0, 200, 200],
      ["#lower", "height", 0, 100, -100],
      ["#function-panel", "width", 150, 0, 150],
    ]) {
      const before = (await reader.place(panel))[side];
      const { x, y } = await reader.place(`${panel}-splitter`);
      await reader.dragBetween([x + 5, y + 5], [x + 5 + right, y + 5 + down]);
      sizes[panel] = await reader.place(panel);
      assert.ok(Math.abs(sizes[panel][side] - before - growth) < 3, panel);
    }
    await reader.reload();
    for (const [panel, size] of Object.entries(sizes))
      assert.deepEqual(await reader.place(panel), size);
  },
};
