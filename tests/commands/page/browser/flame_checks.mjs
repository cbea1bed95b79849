import assert from "node:assert/strict";

/** @type {import("./harness.mjs").Checks} */
export const flameChecks = {
  async "boxes are as wide as their costs, and a click zooms"(reader) {
    await reader.open("shop.html");
    assert.deepEqual((await reader.point(0.59, 2)).says, [
      "parse",
      "60.00%",
      "60 ms",
      "60 samples",
    ]);
    assert.deepEqual((await reader.point(0.39, 3)).says, ["copy", "40.00%", "40 ms", "40 samples"]);
    assert.deepEqual((await reader.point(0.41, 3)).says, []);
    assert.equal((await reader.point(0.61, 2)).says[0], "walk");
    await reader.page.mouse.down();
    await reader.page.mouse.up();
    assert.deepEqual((await reader.point(0.01, 5)).says, ["copy", "30.00%", "30 ms", "30 samples"]);
    assert.equal(await reader.text("#selected-name"), "walk");
    await reader.click("#reset-zoom");
    assert.deepEqual((await reader.point(0.01, 5)).says, []);
  },

  async "keys move through the boxes and zoom"(reader) {
    await reader.open("shop.html");
    await reader.press("2", "ArrowDown", "ArrowDown", "ArrowRight");
    assert.equal(await reader.text("#tooltip h3"), "walk");
    await reader.press("ArrowLeft", "Enter", "ArrowRight");
    assert.equal(await reader.text("#selected-name"), "parse");
    assert.equal((await reader.point(0.99, 2)).says[0], "parse");
    await reader.press("Escape");
    assert.equal((await reader.point(0.7, 2)).says[0], "walk");
  },

  async "inverted, callers hang under the running function"(reader) {
    await reader.open("shop.html");
    await reader.click("#direction button", "Inverted");
    assert.deepEqual((await reader.point(0.69, 1)).says.slice(0, 2), ["copy", "70.00%"]);
    assert.deepEqual((await reader.point(0.69, 2)).says.slice(0, 2), ["walk", "30.00%"]);
    assert.deepEqual((await reader.point(0.69, 5)).says.slice(0, 2), ["main", "30.00%"]);
  },

  async "inverting keeps the samples of the zoom, there and back"(reader) {
    await reader.open("shop.html");
    await reader.clickBox(0.3, 2);
    await reader.press("i");
    assert.deepEqual(await reader.chips(), ["Under parse"]);
    assert.deepEqual((await reader.point(0.66, 1)).says.slice(0, 2), ["copy", "40.00%"]);
    assert.deepEqual(await reader.stackAt(0.68), ["parse", "main"]);
    await reader.press("i");
    assert.deepEqual(await reader.stackAt(0.99), ["main", "parse"]);

    await reader.press("Escape", "i");
    await reader.clickBox(0.6, 2);
    await reader.press("i");
    assert.deepEqual(await reader.chips(), ["Through walk"]);
    assert.deepEqual(await reader.stackAt(0.01), ["main", "walk", "walk", "walk", "copy"]);
  },

  async "a row opens as the root, with all its calls merged"(reader) {
    const rare = "(anonymous namespace)::rare";
    await reader.open("names.html");
    await reader.select(rare, { clickCount: 2 });
    assert.deepEqual((await reader.point(0.5, 0)).says.slice(0, 3), [rare, "0.90%", "9 ms"]);
    assert.deepEqual((await reader.point(0.88, 1)).says.slice(0, 3), ["hash", "0.80%", "8 ms"]);
    await reader.press("i");
    assert.deepEqual(await reader.chips(), ["Callers of rare"]);
    assert.deepEqual(await reader.stackAt(0.55), ["load", "main"]);
    assert.deepEqual((await reader.point(0.57, 1)).says.slice(0, 3), ["save", "0.40%", "4 ms"]);

    await reader.open("shop.html");
    await reader.select("walk");
    await reader.press("Enter");
    assert.deepEqual((await reader.point(0.5, 0)).says.slice(0, 2), ["walk", "30.00%"]);
    assert.deepEqual(await reader.stackAt(0.5), ["walk", "walk", "copy"]);
    await reader.press("Escape");
    assert.deepEqual(await reader.chips(), []);
  },

  async "a search narrows the table and mutes other boxes"(reader) {
    await reader.open("shop.html");
    const [parse, walk] = [await reader.point(0.5, 2), await reader.point(0.8, 2)];
    await reader.press("/");
    await reader.page.keyboard.type("WALK");
    assert.equal(await reader.text("#matched"), "30.00% matched");
    assert.equal((await reader.rows()).length, 1);
    assert.deepEqual((await reader.point(0.8, 2)).colour, walk.colour);
    assert.notDeepEqual((await reader.point(0.5, 2)).colour, parse.colour);
    for (const [search, share] of [
      ["/^(copy|parse)$/", "90.00%"],
      ["</script>", "10.00%"],
    ]) {
      await reader.search(search);
      assert.equal(await reader.text("#matched"), `${share} matched`);
    }
    await reader.press("Escape");
    assert.equal((await reader.rows()).length, 5);
  },
};
