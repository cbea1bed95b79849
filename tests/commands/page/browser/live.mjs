// The pages of tests/support/programs/call_tree.cpp, whose page faults are known exactly.
import assert from "node:assert/strict";
import { inBrowser, shell } from "./harness.mjs";

await inBrowser({
  async "inlined functions stand apart, or count in their callers"(reader) {
    await reader.open("tree.html");
    assert.match(await reader.text("#title"), /^tree-optimised$/);
    assert.match(await reader.text("#legend"), /^ProgramInlinedLibrary(Unknown)?$/);
    assert.match(await reader.text("#totals"), /^(\d+) samples · \1 events$/);
    const apart = await reader.samples();
    assert.deepEqual(
      [apart["tree::touch"], apart["tree::poke"], apart["tree::right"]],
      [400, 50, undefined],
    );
    assert.deepEqual(
      (await reader.rows("#callers")).map(([, name]) => name),
      ["tree::left", "tree::relay"],
    );

    await reader.click("#inlined");
    const merged = await reader.samples();
    assert.deepEqual(
      [merged["tree::touch"], merged["tree::poke"], merged["tree::right"]],
      [400, undefined, 50],
    );
    assert.deepEqual(
      (await reader.rows("#callers")).map(([, name]) => name),
      ["tree::left", "tree::right"],
    );
  },

  async "the inlining switch keeps the zoom"(reader) {
    await reader.open("tree.html");
    const zoom = async () =>
      (await reader.property("#reset-zoom", "title")).split("main → ").at(-1);
    await reader.search("tree::touch");
    await reader.press("Enter", "Enter");
    assert.equal(await zoom(), "tree::right → tree::relay → tree::touch");
    await reader.click("#inlined");
    assert.equal(await zoom(), "tree::right → tree::touch");
    await reader.click("#inlined");
    assert.equal(await zoom(), "tree::right → tree::relay → tree::touch");

    await reader.search("tree::poke");
    await reader.select("tree::poke", { clickCount: 2 });
    await reader.click("#inlined");
    assert.equal(await reader.text("#root"), "Callees of tree::right");
  },

  async "hot instructions are under their lines, as annotate has them"(reader) {
    const [{ rows }] = JSON.parse(
      shell("perfhost annotate -i tree.data --format json tree::touch"),
    ).tables;
    const hot = rows.filter(({ samples }) => samples > 0);
    await reader.open("tree.html", "#details=source&inlined=no");
    await reader.sourceRows();
    const whole = parseInt(await reader.text("#totals"));
    const shown = await reader.rows("#details tbody", "");
    const at = shown.findIndex(([, , line]) => line === "");
    assert.deepEqual(
      [[shown[at - 1][2], shown[at][0], shown[at][3]]],
      hot.map(({ line, samples, address, instruction }) => [
        String(line),
        `${((100 * samples) / whole).toFixed(2)}%`,
        `${address.slice(2)}  ${instruction}`,
      ]),
    );
    await reader.click("#instructions");
    assert.equal((await reader.rows("#details tbody", "")).length, shown.length - 1);
  },

  async "Before shows the old lines, and those of a function that is gone"(reader) {
    const costlyLines = async () =>
      (await reader.sourceRows())
        .filter(([self]) => self)
        .map(([self, , , code]) => `${self} ${code}`);
    await reader.open("builds.html");
    await reader.press("s");
    await reader.select("stays");
    assert.deepEqual(await costlyLines(), ["90 STAYS(90)"]);
    await reader.click("#widths button", "Before");
    assert.deepEqual(await costlyLines(), ["20 STAYS(20)"]);
    await reader.click("#widths button", "After");
    await reader.select("goes");
    assert.deepEqual(await costlyLines(), ["50 GOES(50)"]);
    assert.deepEqual(await reader.texts("#details .note"), [
      "It has no samples in After. This is Before.",
    ]);
  },

  async "source lines have the costs of their code and of their calls"(reader) {
    await reader.open("tree.html");
    const whole = parseInt(await reader.text("#totals"));
    const share = (/** @type {number} */ faults) => `${((100 * faults) / whole).toFixed(2)}%`;
    const costlyLines = async () =>
      (await reader.sourceRows())
        .filter(([, total]) => total)
        .map(([self, total, , code]) => [self, total, code.trim()]);
    await reader.press("s");
    await reader.search("tree::");
    await reader.select("tree::right");
    assert.deepEqual(await costlyLines(), [
      ["", share(100), "relay(100);  // LINE: right"],
      ["", share(50), "poke(50);"],
    ]);
    await reader.select("tree::poke");
    const [[self, , code]] = await costlyLines();
    assert.equal(self, share(50));
    assert.match(code, /LINE: poke$/);

    await reader.open("private.html");
    await reader.press("s");
    assert.match(await reader.text("#details"), /^No source lines/);
  },

  async "a program compares with its copy of another name"(reader) {
    await reader.open("diff.html");
    await reader.search("tree::touch");
    assert.deepEqual(
      (await reader.rows()).map((cells) => cells.slice(0, 3)),
      [["400", "400", "0"]],
    );
  },
});
