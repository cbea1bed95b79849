// Opens the pages of the working directory in Chromium, and uses them as a reader would.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { createRequire } from "node:module";
import test from "node:test";
import { pathToFileURL } from "node:url";

const require = createRequire(new URL("../../../../config/javascript/", import.meta.url));
const { chromium } = require("playwright-core");
/** @import { Page } from "playwright-core" */

export const AWKWARD_FUNCTION = `</script><img src=x onerror="hacked=1">'&amp;]]>`;
export const AWKWARD_THREAD = `</script>"'<b>`;
const ROW_HEIGHT = 20;
const LABEL_WIDTH = 190;

/** @param {string} command */
export function shell(command) {
  return execFileSync("sh", ["-c", command], { encoding: "utf8" }).trim();
}

export class Reader {
  /** @param {Page} page */
  constructor(page) {
    this.page = page;
  }

  /** @param {string} name */
  async open(name) {
    await this.page.goto(pathToFileURL(name).href);
    await this.page.waitForFunction(() => {
      const status = document.querySelector("div#status");
      return !status || status.hidden || !status.textContent.startsWith("Loading");
    });
    // The canvases are painted in the first frame.
    await this.page.evaluate(
      () => new Promise((done) => requestAnimationFrame(() => setTimeout(done))),
    );
  }

  /** @param {string} selector */
  text(selector) {
    return this.page.textContent(selector);
  }

  /** @param {string[]} keys */
  async press(...keys) {
    for (const key of keys) await this.page.keyboard.press(key);
  }

  /**
   * The cells of each row under an element.
   * @returns {Promise<string[][]>}
   */
  rows(selector = "#function-rows") {
    return this.page.$$eval(`${selector} tr`, (rows) =>
      rows.map((row) => [...row.cells].map((cell) => cell.textContent)),
    );
  }

  /** The lines of the Source tab, once it has looked for their text. */
  async sourceRows() {
    await this.page.waitForSelector("#details .source");
    return this.rows("#details tbody");
  }

  /** Self samples by function, as far as the table has been scrolled. */
  async samples() {
    const rows = (await this.rows()).filter((cells) => cells[3] !== "");
    return Object.fromEntries(rows.map((cells) => [cells[4], Number(cells[3].replace(",", ""))]));
  }

  /** @param {string} name */
  select(name) {
    return this.page.locator("#function-rows").getByTitle(name, { exact: true }).first().click();
  }

  /**
   * Points at the flame graph, and gives what the tooltip says and the colour there.
   * @param {number} part Of the width.
   * @param {number} depth
   */
  async point(part, depth) {
    const { x, y, width } = await this.page.locator("#flames canvas").boundingBox();
    const place = [part * width, depth * ROW_HEIGHT + 3];
    await this.page.mouse.move(x + place[0], y + place[1]);
    const colour = await this.page.$eval(
      "#flames canvas",
      (canvas, [left, top]) => [...canvas.getContext("2d").getImageData(left, top, 1, 1).data],
      place,
    );
    if (await this.page.isHidden("#tooltip")) return { colour, says: [] };
    return {
      colour,
      says: [await this.text("#tooltip h3"), ...(await this.rows("#tooltip")).flat()],
    };
  }

  /**
   * @param {number} from A part of the timeline's width.
   * @param {number} to
   */
  async drag(from, to) {
    const { x, y, width } = await this.page.locator("#timeline canvas").boundingBox();
    const [start, end] = [from, to].map((part) => x + LABEL_WIDTH + part * (width - LABEL_WIDTH));
    await this.page.mouse.move(start, y + 30);
    await this.page.mouse.down();
    await this.page.mouse.move(end, y + 30, { steps: 2 });
    await this.page.mouse.up();
  }
}

/**
 * Runs the checks in one browser. Each also fails on an error in the page, or a request to anywhere.
 * @param {Record<string, (reader: Reader) => Promise<void>>} checks
 */
export async function inBrowser(checks) {
  const browser = await chromium.launch({
    executablePath: shell("command -v chromium"),
    args: ["gpu", "quic", "background-networking", "component-update", "sync"]
      .map((feature) => `--disable-${feature}`)
      .concat("--no-first-run"),
  });
  const page = await browser.newPage({ viewport: { width: 1400, height: 900 } });
  page.setDefaultTimeout(120_000);
  const problems = [];
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("console", (message) => message.type() === "error" && problems.push(message.text()));
  page.on(
    "request",
    (request) => !/^(file|data):/.test(request.url()) && problems.push(request.url()),
  );
  for (const [name, check] of Object.entries(checks)) {
    await test(name, async () => {
      await check(new Reader(page));
      assert.deepEqual(problems.splice(0), []);
    });
  }
  await browser.close();
}
