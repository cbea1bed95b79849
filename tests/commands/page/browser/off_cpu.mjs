// The page of a real `--off-cpu` recording of a shell that runs `sleep 0.3` and then `seq`.
import assert from "node:assert/strict";
import { inBrowser, shell } from "./harness.mjs";

/** @param {string} text Such as "1.5 ms". */
function milliseconds(text) {
  return parseFloat(text) * ({ ns: 1e-6, µs: 1e-3, ms: 1, s: 1e3 }[text.split(" ")[1]] ?? 0);
}

await inBrowser({
  async "a sleep is blocked time, and only the clock's own samples are running time"(reader) {
    await reader.open("perf.html");
    const totals = async () => (await reader.text("#totals")).split(" · ").map(milliseconds);
    const ticks = Number(shell("perfhost script -F period -G | grep -cw 250000"));
    const [running] = await totals();
    assert.ok(Math.abs(running / (0.25 * ticks) - 1) < 0.01, `${running} ms in ${ticks} samples`);

    await reader.search("sleep", "#lane-search");
    await reader.press("Enter");
    // It is a group if it was also sampled before its exec, under the shell's name.
    assert.match(await reader.text("#thread"), /^(Process )?sleep \d+$/);
    const [, blocked] = await totals();
    assert.ok(blocked > 250, `${blocked} ms`);
  },
});
