// Runs checks on the pages of the working directory.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { createRequire } from "node:module";
import test from "node:test";
import { openFirefox } from "./firefox.mjs";
import { Reader } from "./reader.mjs";

/** @typedef {Record<string, (reader: Reader) => Promise<void>>} Checks */

export const AWKWARD_FUNCTION = `</script><img src=x onerror="hacked=1">'&amp;]]>`;
export const AWKWARD_THREAD = `</script>"'<b>`;
const SIZE = { width: 1400, height: 900 };

/** @param {string} command */
export function shell(command) {
  return execFileSync("sh", ["-c", command], { encoding: "utf8" }).trim();
}

/** @param {string[]} problems Gets each error in the page, and each request to anywhere. */
async function openChromium(problems) {
  const require = createRequire(new URL("../../../../config/javascript/", import.meta.url));
  const browser = await require("playwright-core").chromium.launch({
    executablePath: shell("command -v chromium"),
    args: ["gpu", "quic", "background-networking", "component-update", "sync"]
      .map((feature) => `--disable-${feature}`)
      .concat("--no-first-run"),
  });
  const page = await browser.newPage({ viewport: SIZE });
  page.setDefaultTimeout(120_000);
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("console", (message) => message.type() === "error" && problems.push(message.text()));
  page.on(
    "request",
    (request) => !/^(file|data):/.test(request.url()) && problems.push(request.url()),
  );
  return { page, close: () => browser.close() };
}

/**
 * Runs the checks in one browser. Each also fails on a problem that the browser reports.
 * @param {Checks} checks
 * @param {"chromium" | "firefox"} browser
 */
export async function inBrowser(checks, browser = "chromium") {
  const problems = [];
  const { page, close, collectProblems } = await (browser === "chromium"
    ? openChromium(problems)
    : openFirefox(shell("command -v firefox-esr || command -v firefox"), SIZE, problems));
  const reader = new Reader(page);
  for (const [name, check] of Object.entries(checks)) {
    await test(name, async () => {
      await check(reader);
      await collectProblems?.();
      assert.deepEqual(problems.splice(0), []);
    });
  }
  await close();
}
