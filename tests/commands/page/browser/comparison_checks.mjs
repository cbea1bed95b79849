import assert from "node:assert/strict";

/** @type {Record<string, (reader: import("./harness.mjs").Reader) => Promise<void>>} */
export const comparisonChecks = {
  async "what grew is red, and what shrank is blue"(reader) {
    await reader.open("diff.html");
    const [copy, walk] = [await reader.point(0.3, 3), await reader.point(0.8, 2)];
    assert.deepEqual(
      copy.says.join(" "),
      "copy Before 70.00% 140 ms After 40.00% 40 ms Change −30.00% ",
    );
    assert.ok(copy.colour[2] > copy.colour[0] + 50);
    assert.ok(walk.colour[0] > walk.colour[2] + 50);
    assert.deepEqual((await reader.rows())[0].slice(0, 5), [
      "−15.00%",
      "−15.00%",
      "85.00%",
      "70.00%",
      "copy",
    ]);
  },

  async "the baseline can give the widths, and counts can be compared"(reader) {
    await reader.open("diff.html");
    await reader.page.click("#widths >> text=Before");
    assert.equal((await reader.point(0.79, 2)).says[0], "parse");
    await reader.page.click("#measure >> text=Counts");
    assert.deepEqual(
      (await reader.rows()).slice(0, 2).map(([change]) => change),
      ["−50.00%", "0.00%"],
    );
    assert.deepEqual((await reader.rows("#callers")).flat(), [
      "40.00%",
      "−50.00%",
      "parse",
      "30.00%",
      "0.00%",
      "walk",
    ]);
  },
};
