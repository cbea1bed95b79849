import assert from "node:assert/strict";

/** @type {import("./harness.mjs").Checks} */
export const comparisonChecks = {
  async "times subtract, what got slower comes first, and noise is set apart"(reader) {
    await reader.open("release.html");
    assert.equal(await reader.text("#totals"), "1,184 ms → 1,103 ms −81 ms (−6.8%)");
    const rows = async () =>
      (await reader.rows("#function-rows", "")).map((cells) => cells.slice(0, 5).join("|"));
    const [slower, gone] = ["84 ms|298 ms|+214 ms|+214 ms|slower", "300 ms|0|−300 ms|−300 ms|gone"];
    assert.deepEqual(await rows(), [
      slower,
      gone,
      "Within sampling noise||||",
      "800 ms|805 ms|+5 ms|+5 ms|steady",
      "0|0|0|−81 ms|main",
    ]);
    assert.equal(
      await reader.text("#selected-figures"),
      "84 ms → 298 ms self · 84 ms → 298 ms total",
    );
    assert.deepEqual(await reader.rows("#callers"), [["298 ms", "+214 ms", "main"]]);
    await reader.click("th button", "Δ Self");
    assert.deepEqual((await rows()).slice(0, 2), [gone, slower]);
  },

  async "what grew is red, what shrank is blue, and noise is neither"(reader) {
    await reader.open("release.html");
    const redness = async (part) => {
      const [red, , blue] = (await reader.point(part, 2)).colour;
      return Math.abs(red - blue) < 30 ? 0 : Math.sign(red - blue);
    };
    assert.deepEqual([await redness(0.5), await redness(0.9)], [0, 1]);
    assert.equal(
      (await reader.point(0.9, 2)).says.join(" "),
      "slower Before 84 ms 7.09% After 298 ms 27.02% Change +214 ms +19.93%",
    );
    await reader.click("#widths button", "Before");
    assert.deepEqual([await reader.stackAt(0.8), await redness(0.8)], [["main", "gone"], -1]);
  },

  async "shares can be compared, and a search leads to what is gone"(reader) {
    await reader.open("diff.html");
    await reader.click("#measure button", "Shares");
    await reader.reload();
    assert.deepEqual(
      (await reader.rows()).slice(0, 2).map((cells) => cells.slice(0, 5)),
      [
        ["10.00%", "20.00%", "+10.00%", "−20.00%", "parse"],
        ["85.00%", "70.00%", "−15.00%", "−15.00%", "copy"],
      ],
    );
    await reader.open("release.html");
    await reader.search("gone");
    await reader.press("Enter");
    assert.equal((await reader.point(0.5, 0)).says[0], "gone");
    assert.equal(await reader.text("#widths [aria-pressed=true]"), "Before");
  },
};
