import assert from "node:assert/strict";
import { AWKWARD_FUNCTION } from "./harness.mjs";

/** @type {import("./harness.mjs").Checks} */
export const pageChecks = {
  async "the table has every function, and counts recursion once"(reader) {
    await reader.open("shop.html");
    assert.equal(await reader.text("#totals"), "100 samples · 100 ms");
    assert.deepEqual(
      (await reader.rows()).map((cells) => cells.slice(0, 4)),
      [
        ["70.00%", "70.00%", "70 ms", "70"],
        ["20.00%", "60.00%", "20 ms", "20"],
        ["10.00%", "10.00%", "10 ms", "10"],
        ["", "100.00%", "", ""],
        ["", "30.00%", "", ""],
      ],
    );
  },

  async "a heading sorts, and then reverses"(reader) {
    const names = async () => (await reader.rows()).map((cells) => cells[4]);
    await reader.open("shop.html");
    await reader.click("th button", "Total");
    assert.deepEqual(await names(), ["main", "copy", "parse", "walk", AWKWARD_FUNCTION]);
    await reader.press("Enter");
    assert.deepEqual(await names(), [AWKWARD_FUNCTION, "walk", "parse", "copy", "main"]);
    await reader.click("th button", "Function");
    assert.deepEqual(await names(), [AWKWARD_FUNCTION, "copy", "main", "parse", "walk"]);
  },

  async "callers and callees lead to each other"(reader) {
    await reader.open("shop.html");
    assert.deepEqual((await reader.rows("#callers")).flat(), ["40.00%", "parse", "30.00%", "walk"]);
    await reader.click("#callers .name", "walk");
    assert.deepEqual((await reader.rows("#callers")).flat(), ["30.00%", "main", "30.00%", "walk"]);
    assert.deepEqual((await reader.rows("#callees")).flat().sort(), [
      "30.00%",
      "30.00%",
      "copy",
      "walk",
    ]);
    await reader.press("3", "ArrowUp");
    assert.equal(await reader.text("#selected-name"), "main");
  },

  async "names stay text"(reader) {
    await reader.open("shop.html");
    await reader.select(AWKWARD_FUNCTION);
    assert.equal(await reader.text("#selected-name"), AWKWARD_FUNCTION);
    assert.equal((await reader.point(0.95, 2)).says[0], AWKWARD_FUNCTION);
    assert.equal(await reader.page.locator("img, b").count(), 0);
  },

  async "long template arguments are folded"(reader) {
    await reader.open("shop.html");
    const names = {
      "std::map<long, std::pair<int, int> >::operator<<": "std::map<…>::operator<<",
      "(anonymous namespace)::max<float>[abi:cxx11]": "max<float>",
      "<alloc::vec::Vec<some::long::Name> as Drop>::drop": "<alloc::vec::Vec<…> as Drop>::drop",
      "Less::operator()<std::vector<int>, long>": "Less::operator()<…>",
      "std::operator<=><char, std::allocator<char> >": "std::operator<=><…>",
      "operator< <a_long_name_of_a_type": "operator< <a_long_name_of_a_type",
    };
    const shorten = async (all) => all.map((await import("page/names.js")).shortName);
    assert.deepEqual(await reader.page.evaluate(shorten, Object.keys(names)), Object.values(names));
  },

  async "the selector and a key switch events"(reader) {
    await reader.open("shop.html");
    await reader.page.selectOption("#event", { label: "task-clock" });
    assert.deepEqual(await reader.samples(), { walk: 4 });
    assert.equal(await reader.text("#selected-name"), "walk");
    await reader.click("#title");
    await reader.press("e");
    assert.equal((await reader.samples()).copy, 70);
  },

  async "keys work while the menu of events has the focus, and Esc undoes f"(reader) {
    await reader.open("shop.html");
    await reader.page.focus("#event");
    await reader.press("/");
    assert.equal(await reader.page.evaluate(() => document.activeElement.id), "search");
    await reader.press("Escape", "f");
    assert.ok(!(await reader.isShown("#functions")));
    await reader.press("Escape");
    assert.ok(await reader.isShown("#functions"));
  },

  async "the theme follows the system and a key"(reader) {
    const background = () =>
      reader.page.$eval("#app", (app) => getComputedStyle(app).backgroundColor);
    await reader.page.emulateMedia({ colorScheme: "dark" });
    await reader.open("shop.html");
    const dark = await reader.point(0.5, 0);
    assert.equal(await background(), "rgb(14, 16, 20)");
    await reader.press("t");
    assert.equal(await background(), "rgb(243, 244, 246)");
    assert.ok((await reader.point(0.5, 0)).colour[0] > dark.colour[0] + 100);
    await reader.reload();
    assert.equal(await background(), "rgb(243, 244, 246)");
    await reader.press("t");
    await reader.page.emulateMedia({ colorScheme: "light" });
  },

  async "the page says how it was filtered, and otherwise nothing"(reader) {
    await reader.open("shop.html");
    assert.ok(await reader.page.isHidden("#notes"));
    await reader.open("filtered.html");
    assert.ok(await reader.isShown("#notes"));
    assert.match(await reader.text("#notes"), /by --comms app,<b>, which leaves 94 of 104 samples/);
  },

  async "a page without a profile says why"(reader) {
    await reader.open("empty.html");
    assert.match(await reader.text("#status"), /has no samples \(the filter left out all 104\)/);
    await reader.open("cut.html");
    assert.match(await reader.text("#status"), /cut short/);
  },
};
