import assert from "node:assert/strict";
import { AWKWARD_FUNCTION, AWKWARD_THREAD, shell } from "./harness.mjs";

/** @type {import("./harness.mjs").Checks} */
export const timelineChecks = {
  async "dragging selects a time"(reader) {
    await reader.open("shop.html");
    await reader.drag(49.5 / 103, 29.5 / 103);
    assert.deepEqual(await reader.samples(), { copy: 10, parse: 10 });
    assert.deepEqual((await reader.point(0.9, 2)).says.slice(0, 2), ["parse", "100.00%"]);
    await reader.drag(99.5 / 103, 1);
    assert.ok(await reader.isShown("#no-samples"));
    await reader.click("#range");
    assert.equal((await reader.samples()).copy, 70);
  },

  async "a thread is selected by its name or by keys"(reader) {
    await reader.open("shop.html");
    const { x, y } = await reader.place("#timeline");
    await reader.page.mouse.click(x + 30, y + 80);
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

  async "many processes are grouped by their name"(reader) {
    await reader.open("long.html");
    await reader.press("1");
    for (const [steps, label, totals] of [
      [1, /^All of worker$/, /^14,000 samples/],
      [1, /^worker \d+$/, /^2,000 samples/],
      [7, /^All of logger$/, /^6,000 samples/],
    ]) {
      await reader.press(...Array(steps).fill("ArrowDown"));
      assert.match(await reader.text("#thread"), label);
      assert.match(await reader.text("#totals"), totals);
    }
  },

  async "3,000 threads are grouped by process, the heaviest first"(reader) {
    await reader.open("crowd.html");
    assert.equal(await reader.property("#lane-search", "placeholder"), "Search 3,000 threads");
    await reader.press("1");
    for (const [keys, label, samples] of [
      [["ArrowDown"], "Process server 10", "3,000"],
      [["Enter", "ArrowDown"], "server 1234", "21"],
      [["ArrowUp", "Enter", "ArrowDown"], "db 20", "500"],
      [["ArrowDown"], "All of cc", "40"],
      [["Enter", "ArrowDown"], "cc 107", "4"],
    ]) {
      await reader.press(...keys);
      assert.equal(await reader.text("#thread"), label);
      assert.match(await reader.text("#totals"), new RegExp(`^${samples} samples`));
    }
  },

  async "a search finds a lane in a closed group"(reader) {
    await reader.open("crowd.html");
    await reader.search("3977", "#lane-search");
    await reader.press("Enter", "ArrowDown", "ArrowDown");
    assert.equal(await reader.text("#thread"), "server 3977");
    await reader.search("DB", "#lane-search");
    await reader.press("Enter");
    assert.equal(await reader.text("#thread"), "db 20");
  },

  async "time order shows one thread's calls as they came"(reader) {
    await reader.open("shop.html");
    await reader.click("#time-order");
    assert.deepEqual(await reader.chips(), ["app 1"]);
    assert.deepEqual(await reader.stackAt(38 / 103), ["main", "parse", "copy"]);
    assert.deepEqual(await reader.stackAt(42 / 103), ["main", "parse"]);
    assert.deepEqual(await reader.stackAt(62 / 103), ["main", "walk", "walk", "walk", "copy"]);
    assert.deepEqual(await reader.stackAt(93 / 103), []);
    assert.deepEqual((await reader.point(0.1, 2)).says, ["parse", "66.67%", "60 ms", "60 samples"]);
    await reader.clickBox(0.7, 2);
    assert.deepEqual(await reader.samples(), { copy: 30 });
    await reader.click("#thread");
    assert.equal(await reader.text("#direction [aria-pressed=true]"), "Top down");
  },

  async "part of an hour has the figures of report --time"(reader) {
    await reader.open("long.html");
    await reader.drag(0.31, 0.58);
    const option = await reader.property("#range", "title");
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
