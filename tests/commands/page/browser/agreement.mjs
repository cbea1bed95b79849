// The pages of tests/support/programs/namesakes, whose page faults are known exactly.
import assert from "node:assert/strict";
import { inBrowser, shell } from "./harness.mjs";
/** @import { Reader } from "./reader.mjs" */

/**
 * Self samples of the program's own functions.
 * @param {Reader} reader
 * @param {string[]} names
 */
async function samplesOf(reader, names) {
  await reader.search("first");
  const all = await reader.samples();
  assert.equal(
    (await reader.rows()).filter((cells) => names.includes(cells[4])).length,
    names.length,
  );
  return Object.fromEntries(names.map((name) => [name, all[name]]));
}

await inBrowser({
  async "a function is one row, and a namesake another"(reader) {
    await reader.open("a/perf.html");
    const shared = {
      "work(int)": 110,
      "work(double)": 70,
      "helper (left.c)": 50,
      "helper (right.c)": 30,
    };
    const apart = { ...shared, hash: 60, mix: 24, mixed: 5, "step (left.c)": 12, "scale(int)": 7 };
    assert.deepEqual(await samplesOf(reader, Object.keys(apart)), apart);
    await reader.click("#inlined");
    const merged = { ...shared, hash: 20, mix: 15, mixed: 54, left: 12, scaled: 10 };
    assert.deepEqual(await samplesOf(reader, Object.keys(merged)), merged);
  },

  async "samples have the name that their thread had then"(reader) {
    await reader.open("a/perf.html");
    await reader.press("1");
    for (const name of ["first", "second"]) {
      await reader.press("ArrowDown");
      assert.match(await reader.text("#thread"), new RegExp(`^${name} \\d+$`));
      const options = await reader.property("#thread", "title");
      const reported = shell(`cd a; perfhost report --stdio -g none --no-children \
        -F sample,comm ${options} | grep -v '^#'`);
      assert.equal(parseInt(await reader.text("#totals")), parseInt(reported));
    }
  },

  async "source lines add up to the self cost, with inlining and without"(reader) {
    await reader.open("a/perf.html");
    const whole = parseInt(await reader.text("#totals"));
    const faultsByLine = async () =>
      (await reader.sourceRows())
        .filter(([self]) => self)
        .map(([self, , , code]) => [Math.round((parseFloat(self) * whole) / 100), code.trim()]);
    await reader.press("s");
    await reader.select("mixed");
    assert.deepEqual(await faultsByLine(), [[5, "FAULT(5);"]]);
    await reader.select("hash");
    assert.equal((await faultsByLine())[0][0], 60);
    await reader.click("#inlined");
    assert.equal((await faultsByLine())[0][0], 20);
    await reader.select("mixed");
    assert.deepEqual(await faultsByLine(), [
      [40, "hash(40);"],
      [9, "mix(9);"],
      [5, "FAULT(5);"],
    ]);
  },

  async "a page that was sent has the costs of lines without their text"(reader) {
    await reader.open("sent/perf.html");
    await reader.press("s");
    await reader.select("finish");
    const [[self, , , code], ...others] = await reader.sourceRows();
    assert.deepEqual([parseFloat(self) > 20, code, others], [true, "", []]);
    assert.match(await reader.text("#details .note"), /--embed-source/);
    assert.deepEqual(await reader.texts(".instruction"), []);
  },

  async "a function that one build inlines does not change"(reader) {
    await reader.open("diff.html");
    await reader.search("/^hash|mix$|work|helper/");
    const changes = (await reader.rows()).map((cells) => `${cells[4]} ${cells[2]}`).sort();
    const names = [
      "hash",
      "helper (left.c)",
      "helper (right.c)",
      "mix",
      "work(double)",
      "work(int)",
    ];
    assert.deepEqual(
      changes,
      names.map((name) => `${name} 0`),
    );
  },
});
