import assert from "node:assert/strict";

const RARE = "(anonymous namespace)::rare";

/** @type {import("./harness.mjs").Checks} */
export const searchChecks = {
  async "a name is found however the page prints it"(reader) {
    await reader.open("names.html");
    const find = "std::map<…>::find";
    for (const [search, names] of [
      [RARE, ["rare"]],
      [" rare ", ["rare"]],
      ["/RARE/i", ["rare"]],
      ["/^(hash|rare)$/g", ["hash", "rare"]],
      [find, [find]],
      ["<long,std::allocator<long>>", [find]],
      ["alloc", []],
      ["[library]", ["merge", "sort"]],
    ]) {
      await reader.search(search);
      assert.deepEqual(await reader.names(), names, search);
    }
  },

  async "a broken expression says so, and the table stays"(reader) {
    await reader.open("names.html");
    const all = await reader.names();
    await reader.search("/(/");
    assert.match(
      await reader.text("#search-problem"),
      /^Not a regular expression: [Uu]nterminated/,
    );
    assert.deepEqual(await reader.names(), all);
    await reader.search("nothing");
    assert.deepEqual(
      [
        await reader.isShown("#search-problem"),
        await reader.isShown("#no-functions"),
        await reader.text("#details"),
      ],
      [false, true, ""],
    );
  },

  async "the details follow a search, and Enter steps through its boxes"(reader) {
    await reader.open("names.html");
    await reader.select("main");
    await reader.search("rare");
    assert.equal(await reader.text("#selected-name"), "rare");
    for (const [key, place, caller] of [
      ["Enter", "1 of 2", "load"],
      ["Enter", "2 of 2", "save"],
      ["Enter", "1 of 2", "load"],
      ["Shift+Enter", "2 of 2", "save"],
    ]) {
      await reader.press(key);
      assert.equal(await reader.text("#match-place"), place);
      assert.deepEqual(await reader.stackAt(0.5), ["main", caller, RARE, "hash"]);
    }
    await reader.click("#next-match");
    assert.equal(await reader.text("#match-place"), "1 of 2");
    await reader.click("#matched");
    assert.equal(await reader.text("#selected-name"), "rare");
  },
};
