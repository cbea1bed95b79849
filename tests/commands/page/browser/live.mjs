// The pages of tests/support/programs/call_tree.cpp, whose page faults are known exactly.
import assert from "node:assert/strict";
import { inBrowser } from "./harness.mjs";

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

    await reader.page.uncheck("#inlined");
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

  async "source lines have the costs of their code and of their calls"(reader) {
    await reader.open("tree.html");
    const whole = parseInt(await reader.text("#totals"));
    const share = (/** @type {number} */ faults) => `${((100 * faults) / whole).toFixed(2)}%`;
    const costlyLines = async () =>
      (await reader.sourceRows())
        .filter(([, total]) => total)
        .map(([self, total, , code]) => [self, total, code.trim()]);
    await reader.press("s");
    await reader.page.fill("#search", "tree::");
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
    await reader.press("c");
    await reader.page.fill("#search", "tree::touch");
    assert.deepEqual(
      (await reader.rows()).map(([change]) => change),
      ["0.00%"],
    );
  },
});
