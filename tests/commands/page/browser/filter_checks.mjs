import assert from "node:assert/strict";
import { shell } from "./harness.mjs";

/** Self samples by function, under a stack filter. @param {string} options */
function exported(options) {
  const samples = {};
  for (const line of shell(`perfhost export --format folded ${options}`).split("\n")) {
    const [, name, nanoseconds] = /;([^;]*?)(?:_\[k\])? (\d+)$/.exec(line);
    samples[name] = (samples[name] ?? 0) + Number(nanoseconds) / 1e6;
  }
  return samples;
}

/** @type {import("./harness.mjs").Checks} */
export const filterChecks = {
  async "a function is filtered as the stack filters do it"(reader) {
    await reader.open("shop.html", "#threads=thread:1:app");
    for (const [key, name, option] of [
      ["o", "walk", "--focus"],
      ["x", "walk", "--ignore"],
      ["h", "copy", "--hide"],
      ["l", "walk", "--ignore-callees"],
    ]) {
      await reader.select(name);
      await reader.press(key);
      assert.deepEqual(
        await reader.samples(),
        exported(`-e cpu-clock --comms app ${option} ${name}`),
      );
      await reader.press("Escape");
    }
    assert.deepEqual(await reader.chips(), ["app 1"]);
  },

  async "a library is filtered from the menu, and what it calls stays"(reader) {
    await reader.open("names.html");
    for (const [action, stack, totals] of [
      ["Focus on", ["main", "save", "sort", "merge", "compare"], /^400 samples/],
      ["Hide", ["main", "save", "compare"], /^1,000 samples/],
      ["Collapse", ["main", "save", "sort", "compare"], /^1,000 samples/],
    ]) {
      await reader.clickBox(0.55, 4, { button: "right" });
      await reader.click("#menu section + section span", action);
      assert.deepEqual(await reader.chips(), [`${action} [library]`]);
      assert.deepEqual(await reader.stackAt(action === "Focus on" ? 0.1 : 0.55), stack);
      assert.match(await reader.text("#totals"), totals);
      await reader.click("#filter-0");
    }
  },

  async "the lanes are of what a filter leaves"(reader) {
    await reader.open("crowd.html");
    await reader.select("serve");
    await reader.press("x", "1", "ArrowDown");
    assert.deepEqual(await reader.chips(), ["db 20", "Ignore serve"]);
  },

  async "a zoom outlasts the hiding of its frames"(reader) {
    await reader.open("names.html");
    await reader.clickBox(0.55, 5);
    await reader.select("merge");
    await reader.press("H");
    assert.equal(await reader.property("#reset-zoom", "title"), "main → save → compare");
  },
};
