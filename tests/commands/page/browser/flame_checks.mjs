import assert from "node:assert/strict";

/** @type {Record<string, (reader: import("./harness.mjs").Reader) => Promise<void>>} */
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
    await reader.page.click("#reset-zoom");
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
    await reader.page.click("text=Inverted");
    assert.deepEqual((await reader.point(0.69, 1)).says.slice(0, 2), ["copy", "70.00%"]);
    assert.deepEqual((await reader.point(0.69, 2)).says.slice(0, 2), ["walk", "30.00%"]);
    assert.deepEqual((await reader.point(0.69, 5)).says.slice(0, 2), ["main", "30.00%"]);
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
      ["/(/", "0.00%"],
      ["</script>", "10.00%"],
    ]) {
      await reader.page.fill("#search", search);
      assert.equal(await reader.text("#matched"), `${share} matched`);
    }
    await reader.press("Escape");
    assert.equal((await reader.rows()).length, 5);
  },
};
