import assert from "node:assert/strict";
import { AWKWARD_FUNCTION } from "./harness.mjs";
/** @import { Reader } from "./reader.mjs" */

/** @param {Reader} reader */
async function viewOf(reader) {
  return {
    chips: await reader.chips(),
    switches: await reader.texts("[aria-pressed=true], [aria-sort]"),
    search: await reader.property("#search", "value"),
    selected: await reader.text("#selected-name"),
    rows: await reader.rows(),
    stack: await reader.stackAt(0.1),
  };
}

/** @type {import("./harness.mjs").Checks} */
export const addressChecks = {
  async "a view survives a reload, and Back undoes each step"(reader) {
    await reader.open("shop.html");
    assert.equal(await reader.address(), "");
    const views = [];
    for (const step of [
      () => reader.drag(0.2, 0.8),
      () => reader.press("ArrowDown"),
      () => reader.press("/", ..."copy"),
      () => reader.clickBox(0.1, 2),
    ]) {
      views.push(await viewOf(reader));
      await step();
    }
    const last = await viewOf(reader);
    assert.deepEqual(last.chips.slice(1, 3), ["app 1", "Zoomed to parse"]);
    await reader.reload();
    assert.deepEqual(await viewOf(reader), last);
    for (const earlier of views.toReversed()) {
      await reader.go(-1);
      assert.deepEqual(await viewOf(reader), earlier);
    }
    await reader.go(1);
    assert.deepEqual(await viewOf(reader), views[1]);
  },

  async "an address has the rest of the view, and holds for the next run's page"(reader) {
    await reader.open("shop.html");
    await reader.click("th button", "Total");
    await reader.select("parse");
    await reader.press("h");
    await reader.select("copy");
    await reader.press("R", "s");
    const [address, view] = [await reader.address(), await viewOf(reader)];
    assert.deepEqual(view.chips, ["Hide parse", "Callers of copy"]);
    await reader.open("shop.html", address);
    assert.deepEqual(await viewOf(reader), view);
    await reader.open("again.html", address);
    assert.deepEqual(await reader.chips(), view.chips);
    await reader.open("shop.html", "#event=task-clock");
    assert.deepEqual(await reader.samples(), { walk: 4 });
  },

  async "an address is only text, and what makes no sense in it is left out"(reader) {
    await reader.open("shop.html");
    const first = await viewOf(reader);
    const names = [
      "event",
      "time",
      "threads",
      "state",
      "filters",
      "graph",
      "root",
      "down",
      "up",
      "function",
      "sort",
      "toggled",
      "timeline",
    ];
    for (const value of [encodeURIComponent(AWKWARD_FUNCTION), "constructor", "900-3", "%"]) {
      const fragment = `#${names.map((name) => `${name}=${value}`).join("&")}`;
      await reader.page.evaluate((typed) => void (location.hash = typed), fragment);
      await reader.address();
      assert.deepEqual(await viewOf(reader), first);
    }
    await reader.open("shop.html", `#search=${encodeURIComponent(AWKWARD_FUNCTION)}`);
    assert.deepEqual(await reader.names(), [AWKWARD_FUNCTION]);
    await reader.open("shop.html", `#search=${encodeURIComponent("/(<img src=x>/")}`);
    assert.deepEqual(await reader.texts("img"), []);
  },
};
