// recordings.hpp says what this page holds.
import assert from "node:assert/strict";

/** @type {import("./harness.mjs").Checks} */
export const languageChecks = {
  async "each language has its colour in the graph, the table and the legend"(reader) {
    await reader.open("languages.html");
    assert.equal(await reader.text("#legend"), "PythonJavaJavaScriptKernelJIT");
    const swatches = (selector) =>
      reader.page.evaluate(
        (all) =>
          [...document.querySelectorAll(all)].map((swatch) =>
            getComputedStyle(swatch).backgroundColor.match(/\d+/g).map(Number),
          ),
        `${selector} .swatch`,
      );
    const distance = (one, other) => Math.hypot(...one.map((part, index) => part - other[index]));
    for (const theme of ["light", "dark"]) {
      const legend = await swatches("#legend");
      const [python, java, node, , jit] = legend;
      assert.deepEqual((await swatches("#function-rows")).slice(0, 4), [python, java, node, jit]);
      for (const [index, part] of [0.2, 0.5, 0.75].entries()) {
        const { colour } = await reader.point(part, 2);
        const distances = legend.map((each) => distance(each, colour));
        assert.equal(distances.indexOf(Math.min(...distances)), index, theme);
      }
      await reader.press("t");
    }
  },

  async "a runtime's frames have source lines, and are never told to use -g"(reader) {
    await reader.open("languages.html");
    await reader.press("s");
    for (const [name, share, file] of [
      ["checksum", "40.00%", "app.py"],
      ["handle", "25.00%", "App.java"],
      ["render", "20.00%", "app.js"],
    ]) {
      await reader.select(name);
      assert.deepEqual(await reader.sourceRows(), [
        ["", "", "1", "first"],
        [share, share, "2", `second of ${file}`],
      ]);
    }
    for (const name of ["each", "builtin"]) {
      await reader.select(name);
      assert.equal(await reader.text("#details"), "No source lines. Its runtime gave none.");
    }
  },
};
