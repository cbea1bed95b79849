// A recording of 1.0, which does not say which samples are waits.
import assert from "node:assert/strict";

/** @param {number[][]} pixels */
function isStriped(pixels) {
  return new Set(pixels.map(String)).size > 1;
}

/** @type {import("./harness.mjs").Checks} */
export const blockedChecks = {
  async "blocked time is striped, in the graph and for its whole length on the timeline"(reader) {
    await reader.open("waits.html");
    assert.equal(await reader.text("#totals"), "100 ms running · 300 ms blocked");
    assert.deepEqual(
      (await reader.point(0.5, 1)).says.join(" "),
      "main 25.00% 100 ms running 75.00% 300 ms blocked",
    );
    const [graph, lanes] = [
      await reader.place("#flames canvas"),
      await reader.place("#timeline canvas"),
    ];
    const inMain = (part) => reader.pixels("#flames canvas", part * graph.width, 30, 6);
    assert.deepEqual([await inMain(0.23), await inMain(0.27)].map(isStriped), [false, true]);
    for (const [part, isBlocked] of [
      [0.02, true],
      [0.48, true],
      [0.6, false],
      [0.8, true],
    ]) {
      const pixels = await reader.pixels(
        "#timeline canvas",
        250 + part * (lanes.width - 250),
        38,
        6,
      );
      assert.equal(isStriped(pixels), isBlocked, `at ${part}`);
    }
  },

  async "running and blocked time can each be shown alone"(reader) {
    await reader.open("waits.html");
    const [scheduler] = await reader.rows();
    assert.deepEqual(scheduler.slice(2, 5), ["5 ms", "300 ms", "schedule"]);
    assert.ok(!(await reader.isShown("#only-runnable")));
    assert.deepEqual(await reader.texts(".waits"), []);
    await reader.click("#state button", "Running");
    assert.deepEqual(await reader.names(), ["work", "schedule", "main"]);
    await reader.click("#state button", "Blocked");
    assert.deepEqual(await reader.names(), ["schedule", "main", "read", "sleep"]);
  },

  async "the middle of a wait has its part of it"(reader) {
    await reader.open("waits.html", "#time=51200-102400");
    assert.equal(await reader.text("#totals"), "0 running · 51.2 ms blocked");
    assert.equal(await reader.property("#range", "title"), "");
    assert.deepEqual(await reader.stackAt(0.5), ["main", "read", "schedule"]);
    await reader.press("Escape", "w");
    const callees = [];
    for (const part of [0.25, 0.6, 0.9]) callees.push((await reader.point(part, 2)).says.join(" "));
    assert.deepEqual(callees, [
      "read 0.00% 0 running 50.00% 200 ms blocked",
      "work 25.00% 100 ms running 0.00% 0 blocked",
      "sleep 0.00% 0 running 25.00% 100 ms blocked",
    ]);
  },
};
