// The page of a real `--off-cpu` recording of `known-waits reasons`.
import assert from "node:assert/strict";
import { inBrowser, shell } from "./harness.mjs";

/** @param {string} text Such as "1.5 ms". */
function milliseconds(text) {
  return parseFloat(text) * ({ ns: 1e-6, µs: 1e-3, ms: 1, s: 1e3 }[text.split(" ")[1]] ?? 0);
}

/** @param {string} options */
function reported(options) {
  return shell(`perfhost report -q -g none --no-children -t '|' ${options}`)
    .split("\n")
    .map((line) => line.split("|").map((cell) => cell.trim()));
}

await inBrowser({
  async "each state has the time that report gives it"(reader) {
    await reader.open("perf.html");
    const totals = (await reader.text("#totals")).split(" · ");
    const rows = reported("-F period,state");
    assert.ok(rows.some(([, state]) => state === "blocked"));
    for (const [period, state] of rows) {
      const shown = milliseconds(totals.find((text) => text.endsWith(state)));
      assert.ok(Math.abs((1e6 * shown) / Number(period) - 1) < 0.01, `${totals}: ${rows}`);
    }
  },

  async "the wait for a mutex leads to the waker that report names"(reader) {
    await reader.open("perf.html", "#search=wait_for_mutex");
    const [[time, reason, thread, name]] = await reader.rows("#own-waits");
    assert.ok(milliseconds(time) > 50, time);
    // Not every user and machine can see wakers.
    const [[, ownReason, waker]] = reported("-F period,reason,waker --symbols wait_for_mutex");
    assert.equal(reason, `${ownReason} ended by`);
    if (waker === "[unknown]") return assert.equal(thread, waker);
    assert.equal(`${thread.split(" ")[0]}: ${name}`, waker);
    await reader.click("#own-waits .name");
    assert.equal(await reader.text("#thread"), thread);
    assert.equal(await reader.text("#selected-name"), "release_mutex");
  },
});
