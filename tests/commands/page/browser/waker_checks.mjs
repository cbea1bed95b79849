// The states, reasons and wakers of wakers_recording().
import assert from "node:assert/strict";
import { shell } from "./harness.mjs";
/** @import { Reader } from "./reader.mjs" */

const APP = "#threads=thread:1:app";

/**
 * Which marks a patch of a canvas has. Stripes cross every row of pixels, and dots only some.
 * @param {Reader} reader
 * @param {string} canvas
 * @param {number} x
 * @param {number} y
 */
async function patternAt(reader, canvas, x, y) {
  let marked = 0;
  for (const row of [y, y + 1, y + 2])
    marked += Number(new Set((await reader.pixels(canvas, x, row, 6)).map(String)).size > 1);
  return ["plain", "dots", "dots", "stripes"][marked];
}

/**
 * @param {Reader} reader
 * @param {string} table
 */
async function waitsIn(reader, table) {
  const rows = (await reader.rows(table)).map((cells) => cells.join("|"));
  return [await reader.text(`${table} .reasons`), ...rows];
}

/** @type {import("./harness.mjs").Checks} */
export const wakerChecks = {
  async "the three states look different, in the graph and on the timeline"(reader) {
    await reader.open("wakers.html", APP);
    assert.equal(await reader.text("#totals"), "100 ms running · 50 ms runnable · 350 ms blocked");
    assert.equal(
      (await reader.point(0.5, 1)).says.join(" "),
      "main 20.00% 100 ms running 10.00% 50 ms runnable 70.00% 350 ms blocked",
    );
    for (const graph of ["down", "time"]) {
      await reader.open("wakers.html", `${APP}&graph=${graph}`);
      const { width } = await reader.place("#flames canvas");
      const found = [];
      for (const part of [0.1, 0.25, 0.65, 0.8])
        found.push(await patternAt(reader, "#flames canvas", part * width, 30));
      const middle = graph === "down" ? ["dots", "stripes"] : ["stripes", "dots"];
      assert.deepEqual(found, ["plain", ...middle, "stripes"], graph);
    }
    const { width } = await reader.place("#timeline canvas");
    const found = [];
    for (const part of [0.1, 0.4, 0.65, 0.8])
      found.push(await patternAt(reader, "#timeline canvas", 250 + part * (width - 250), 61));
    assert.deepEqual(found, ["plain", "stripes", "dots", "stripes"]);
  },

  async "each state can be shown alone, and has a column"(reader) {
    await reader.open("wakers.html");
    assert.deepEqual((await reader.rows())[0].slice(2, 6), ["", "50 ms", "249 ms", "take"]);
    for (const [state, names] of Object.entries({
      Running: ["fill", "work", "serve", "main"],
      Blocked: ["take", "nap", "load", "main"],
      Runnable: ["take", "main"],
    })) {
      await reader.click("#state button", state);
      assert.deepEqual(await reader.names(), names);
    }
    await reader.reload();
    assert.equal(await reader.text("#totals"), "0 running · 50 ms runnable · 0 blocked");
    assert.deepEqual(await waitsIn(reader, "#own-waits"), ["runnable 50 ms"]);
  },

  async "a function's waits are listed by reason and waker"(reader) {
    await reader.open("wakers.html");
    await reader.select("main");
    assert.deepEqual(await waitsIn(reader, "#own-waits"), [
      "lock 249 ms · sleep 100 ms · runnable 50 ms · pipe 1 ms",
      "200 ms|lock ended by|worker 2|release",
      "100 ms|sleep ended by|[interrupt]|hrtimer_wakeup",
      "49 ms|lock ended by|stranger 3|futex_wake",
      "1 ms|pipe ended by|[unknown]|",
    ]);
    await reader.click("#own-waits .thread", "stranger 3");
    assert.deepEqual(await reader.chips(), [], "it has no lane to go to");
    await reader.select("work");
    assert.deepEqual(await reader.texts(".waits"), []);
  },

  async "a waker leads to its thread and function, and back"(reader) {
    await reader.open("wakers.html", "#state=blocked");
    await reader.click("#own-waits .name", "release");
    await reader.reload();
    assert.deepEqual(await reader.chips(), ["worker 2"]);
    assert.equal(await reader.text("#selected-name"), "release");
    assert.deepEqual(await reader.stackAt(0.5), ["serve", "fill"]);
    assert.deepEqual(await waitsIn(reader, "#woken"), ["lock 200 ms", "200 ms|lock in|app 1|take"]);
    await reader.click("#woken .name", "take");
    assert.deepEqual(await reader.chips(), ["app 1"]);
    assert.equal(await reader.text("#selected-name"), "take");
  },

  async "a stretch of a lane has its part of each wait, as in report"(reader) {
    await reader.open("wakers.html", `${APP}&time=256000-384000`);
    assert.deepEqual(await waitsIn(reader, "#own-waits"), [
      "runnable 50 ms · lock 43 ms",
      "43 ms|lock ended by|worker 2|release",
    ]);
    assert.deepEqual(await waitsIn(reader, "#selected-waits"), [
      "runnable 50 ms · lock 43 ms · sleep 35 ms",
      "43 ms|lock ended by|worker 2|release",
      "35 ms|sleep ended by|[interrupt]|hrtimer_wakeup",
    ]);
    const options = await reader.property("#range", "title");
    const table = shell(
      `perfhost report -i wakers.data --tid 1 ${options} -g none -F period,reason`,
    );
    assert.match(table, /50000000 +runnable\s+43000000 +lock\s+35000000 +sleep/);
  },

  async "names have room beside three states, and beside a reason"(reader) {
    await reader.open("wakers.html");
    for (const width of [820, 1100, 1400]) {
      await reader.resize(width);
      for (const cell of ["#function-rows .name", "#own-waits .name"])
        assert.ok((await reader.place(cell)).width > 110, `${cell} at ${width}`);
    }
  },

  async "a comparison has the states, and no wakers"(reader) {
    await reader.open("states.html", "#state=blocked");
    assert.match(await reader.text("#totals"), /^300 ms → 350 ms/);
    assert.deepEqual(await reader.texts(".waits"), []);
  },
};
