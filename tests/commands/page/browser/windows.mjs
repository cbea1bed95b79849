// The pages of the store in small_fleet.hpp, with stacks for each host and window and without.
import assert from "node:assert/strict";
import { inBrowser, shell } from "./harness.mjs";

const [LABEL_WIDTH, AXIS_HEIGHT] = [250, 20];

/**
 * @param {import("./reader.mjs").Reader} reader
 * @param {number} minute
 * @param {number} y In the lanes.
 */
async function placeOf(reader, minute, y) {
  const { width } = await reader.place("#timeline canvas");
  return [LABEL_WIDTH + ((minute + 0.5) / 10) * (width - LABEL_WIDTH), AXIS_HEIGHT + y];
}

/** The heaviest host has the second lane. Its bar of 09:07 is the only one that fills it. */
async function clickOnSpike(reader) {
  const colours = [];
  for (const minute of [6, 7, 8])
    colours.push(await reader.pixels("#timeline canvas", ...(await placeOf(reader, minute, 30))));
  assert.deepEqual(colours[0], colours[2]);
  assert.notDeepEqual(colours[1], colours[0]);
  const [{ x, y }, [left, top]] = [
    await reader.place("#timeline canvas"),
    await placeOf(reader, 7, 30),
  ];
  await reader.page.mouse.click(x + left, y + top);
}

const SPIKE = "host=web2&since=2026-03-14T09:07:00Z&until=2026-03-14T09:08:00Z";

await inBrowser({
  async "a click on a spike leads to its host, its minute and its function"(reader) {
    await reader.open("small.html");
    assert.equal(await reader.text("#facts"), "2026-03-14 09:00 – 09:10 UTC");
    assert.equal(await reader.property("#lane-search", "placeholder"), "Search 3 hosts");
    assert.deepEqual(await reader.samples(), { parse: 180, copy: 120, compress: 100 });
    await clickOnSpike(reader);
    assert.deepEqual(await reader.chips(), ["2026-03-14 09:07 – 09:08 UTC", "web2"]);
    assert.deepEqual(await reader.samples(), { compress: 100, parse: 8, copy: 2 });
    const option = await reader.property("#range", "title");
    assert.equal(option, `-i 'small.db?service=api&${SPIKE}'`);
    assert.match(shell(`perfhost report -q -g none -F sample,host ${option}`), /^110 +web2$/);
    await reader.reload();
    assert.deepEqual(await reader.samples(), { compress: 100, parse: 8, copy: 2 });
  },

  async "the host that is busiest in the selected time comes first"(reader) {
    await reader.open("whole.html");
    await reader.drag(0.1, 0.3);
    await reader.press("ArrowDown");
    assert.deepEqual(await reader.chips(), ["2026-03-14 09:01 – 09:03 UTC", "web1"]);
    await reader.press("ArrowDown", "ArrowDown");
    assert.equal(await reader.text("#thread"), "postgres on web1");
    assert.deepEqual(await reader.samples(), { scan: 10 });
  },

  async "a large selection gives the command for a closer look"(reader) {
    await reader.open("large.html");
    const totals = await reader.text("#totals");
    await clickOnSpike(reader);
    assert.equal(await reader.text("#totals"), totals);
    const command = await reader.text("#closer-command");
    assert.equal(command, `perfhost export -i 'large.db?service=api&${SPIKE}' -o part.html`);
    shell(command);
    await reader.click("#range");
    assert.match(await reader.text("#closer-command"), /T09:00:00Z&until=2026-03-14T09:10:00Z/);
    await reader.open("part.html");
    assert.deepEqual(await reader.samples(), { compress: 100, parse: 8, copy: 2 });
  },

  async "overloads stay apart, and two builds compare"(reader) {
    await reader.open("overloads.html");
    assert.deepEqual(await reader.samples(), {
      "f(int)": 7,
      "f(char)": 2,
      "g (a.c)": 3,
      "g (b.c)": 1,
    });
    await reader.open("builds.html");
    assert.ok(!(await reader.isShown("#timeline-panel")));
    assert.ok((await reader.names()).includes("compress"));
  },
});
