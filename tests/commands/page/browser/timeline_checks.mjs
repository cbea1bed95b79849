import assert from "node:assert/strict";
import { AWKWARD_FUNCTION, AWKWARD_THREAD, shell } from "./harness.mjs";

/** @type {Record<string, (reader: import("./harness.mjs").Reader) => Promise<void>>} */
export const timelineChecks = {
  async "dragging selects a time"(reader) {
    await reader.open("shop.html");
    await reader.drag(49.5 / 103, 29.5 / 103);
    assert.deepEqual(await reader.samples(), { copy: 10, parse: 10 });
    assert.deepEqual((await reader.point(0.9, 2)).says.slice(0, 2), ["parse", "100.00%"]);
    await reader.drag(99.5 / 103, 1);
    assert.ok(await reader.page.isVisible("#no-samples"));
    await reader.page.click("#range");
    assert.equal((await reader.samples()).copy, 70);
  },

  async "a thread is selected by its name or by keys"(reader) {
    await reader.open("shop.html");
    await reader.page.click("#timeline", { position: { x: 30, y: 80 } });
    assert.equal(await reader.text("#thread"), `${AWKWARD_THREAD} 2`);
    assert.deepEqual(await reader.samples(), { [AWKWARD_FUNCTION]: 10 });
    assert.equal(await reader.text("#selected-name"), AWKWARD_FUNCTION);
    await reader.press("ArrowUp");
    assert.deepEqual(await reader.samples(), { copy: 70, parse: 20 });
    await reader.press("ArrowRight");
    assert.deepEqual(await reader.samples(), { copy: 6 });
    await reader.press("Shift+ArrowRight", "ArrowRight");
    assert.deepEqual(await reader.samples(), { copy: 10 });
    await reader.press("Escape");
    assert.match(await reader.text("#totals"), /^100 samples/);
  },

  async "many threads have a lane for each name, and then their own"(reader) {
    await reader.open("long.html");
    await reader.press("1");
    for (const [label, totals] of [
      [/^All of worker$/, /^14,000 samples/],
      [/^All of logger$/, /^6,000 samples/],
      [/^(worker|logger) \d+$/, /^2,000 samples/],
    ]) {
      await reader.press("ArrowDown");
      assert.match(await reader.text("#thread"), label);
      assert.match(await reader.text("#totals"), totals);
    }
  },

  async "part of an hour has the figures of report --time"(reader) {
    await reader.open("long.html");
    await reader.drag(0.31, 0.58);
    const option = await reader.page.getAttribute("#range", "title");
    const report = shell(
      `perfhost report -i long.data ${option} --no-children -g none -s sym -n -q`,
    )
      .split("\n")
      .map((line) => line.trim().replace(/ +/g, " "));
    // Rows are made as they are scrolled to.
    await reader.page.waitForFunction((count) => {
      const table = document.getElementById("functions");
      table.scrollTo(0, table.scrollHeight);
      return table.querySelectorAll("tbody tr").length >= count;
    }, report.length);
    const shown = (await reader.rows()).map(
      ([self, , , samples, name]) => `${self} ${samples} [k] ${name}`,
    );
    assert.ok(shown.length > 100);
    assert.deepEqual(shown.sort(), report.sort());
  },
};
