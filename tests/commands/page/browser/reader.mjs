// Uses a page as its reader would, in either browser.
import { pathToFileURL } from "node:url";
/** @import { Page } from "playwright-core" */

const ROW_HEIGHT = 20;
const LABEL_WIDTH = 250;

export class Reader {
  #visits = 0;

  /** @param {Page} page */
  constructor(page) {
    this.page = page;
  }

  /** @param {string} name */
  async open(name, fragment = "") {
    // Without a query of its own, an address that differs in its fragment would load nothing.
    await this.page.goto(`${pathToFileURL(name).href}?${++this.#visits}${fragment}`);
    await this.#loaded();
  }

  /** The fragment, once the last move of a gesture is in it. */
  address() {
    return this.page.evaluate(
      () => new Promise((done) => setTimeout(() => done(location.hash), 150)),
    );
  }

  async reload() {
    await this.address();
    await this.page.reload();
    await this.#loaded();
  }

  /** @param {number} steps Through the history. Back is -1. */
  async go(steps) {
    await this.address();
    const travel = (delta) =>
      new Promise((done) => {
        addEventListener("popstate", () => done(), { once: true });
        history.go(delta);
      });
    await this.page.evaluate(travel, steps);
    await this.#painted();
  }

  async #loaded() {
    await this.until(() => {
      const status = document.querySelector("div#status");
      return status.hidden || !status.textContent.trim().startsWith("Loading");
    });
    await this.#painted();
  }

  #painted() {
    return this.page.evaluate(
      () => new Promise((done) => requestAnimationFrame(() => setTimeout(done))),
    );
  }

  /** @param {(argument: any) => unknown} condition Runs in the page. */
  async until(condition, argument = null) {
    const deadline = Date.now() + 60_000;
    while (!(await this.page.evaluate(condition, argument))) {
      if (Date.now() > deadline) throw new Error(`never true: ${condition}`);
      await this.#painted();
    }
  }

  /** @param {number} width */
  async resize(width, height = 900) {
    await this.page.setViewportSize({ width, height });
    await this.until((wanted) => innerWidth === wanted, width);
    await this.#painted();
  }

  /** @param {string} selector */
  text(selector) {
    return this.page.evaluate((one) => document.querySelector(one).textContent, selector);
  }

  /** @param {string} selector */
  texts(selector) {
    return this.page.evaluate(
      (all) => [...document.querySelectorAll(all)].map((each) => each.textContent),
      selector,
    );
  }

  /**
   * @param {string} selector
   * @param {string} name
   */
  property(selector, name) {
    return this.page.evaluate(([one, key]) => document.querySelector(one)[key], [selector, name]);
  }

  /**
   * Where the first element is that has this text or title, once it is in view.
   * @param {string} selector
   * @param {string | null} label
   */
  place(selector, label = null) {
    const find = ([all, wanted]) => {
      const found = [...document.querySelectorAll(all)].find(
        (each) => wanted === null || [each.textContent.trim(), each.title].includes(wanted),
      );
      if (!found) throw new Error(`there is no ${all} ${wanted ?? ""}`);
      found.scrollIntoView({ block: "nearest" });
      return found.getBoundingClientRect().toJSON();
    };
    return this.page.evaluate(find, [selector, label]);
  }

  /** @param {string} selector */
  async isShown(selector) {
    return (await this.place(selector)).width > 0;
  }

  /**
   * @param {string} selector
   * @param {string | null} label
   * @param {{button?: "right", clickCount?: number}} how
   */
  async click(selector, label = null, how = {}) {
    const { x, y, width, height } = await this.place(selector, label);
    if (width === 0) throw new Error(`${selector} ${label ?? ""} is not shown`);
    await this.page.mouse.click(x + width / 2, y + height / 2, how);
  }

  /** @param {string[]} keys */
  async press(...keys) {
    for (const key of keys) await this.page.keyboard.press(key);
  }

  /**
   * Pastes over what the box holds.
   * @param {string} text
   */
  search(text, box = "#search") {
    const paste = ([one, pasted]) => {
      document.querySelector(one).focus();
      document.querySelector(one).select();
      document.execCommand("insertText", false, pasted);
    };
    return this.page.evaluate(paste, [box, text]);
  }

  /**
   * The cells of each row under an element.
   * @returns {Promise<string[][]>}
   */
  rows(selector = "#function-rows", kind = ":not(.divider)") {
    return this.page.evaluate(
      (all) =>
        [...document.querySelectorAll(all)].map((row) =>
          [...row.cells].map((cell) => cell.textContent),
        ),
      `${selector} tr${kind}`,
    );
  }

  /** The lines of the Source tab, once it has looked for their text. */
  async sourceRows() {
    await this.until(() => document.querySelector("#details .source") !== null);
    return this.rows("#details tbody", ":not(.instruction)");
  }

  /** The functions of the table, in their order. */
  names() {
    return this.texts("#function-rows .name");
  }

  /** What narrows the view. */
  chips() {
    return this.texts("#chips .chip");
  }

  /** Self samples by function, as far as the table has been scrolled. */
  async samples() {
    const rows = (await this.rows()).filter((cells) => cells[3] !== "");
    return Object.fromEntries(rows.map((cells) => [cells[4], Number(cells[3].replace(",", ""))]));
  }

  /** @param {string} name */
  select(name, how = {}) {
    return this.click("#function-rows .name", name, how);
  }

  /**
   * The colours of a row of a canvas's pixels.
   * @param {string} canvas
   * @param {number} x
   * @param {number} y
   * @returns {Promise<number[][]>}
   */
  async pixels(canvas, x, y, count = 1) {
    const read = ([one, ...area]) => [
      ...document
        .querySelector(one)
        .getContext("2d")
        .getImageData(...area, 1).data,
    ];
    const channels = await this.page.evaluate(read, [canvas, x, y, count]);
    return Array.from({ length: count }, (_, index) => channels.slice(4 * index, 4 * index + 4));
  }

  /**
   * Points at the flame graph, and gives what the tooltip says and the colour there.
   * @param {number} part Of the width.
   * @param {number} depth
   */
  async point(part, depth) {
    const { x, y, width } = await this.place("#flames canvas");
    const [left, top] = [part * width, depth * ROW_HEIGHT + 3];
    await this.page.mouse.move(x + left, y + top);
    const read = (place) => ({
      colour: [
        ...document
          .querySelector("#flames canvas")
          .getContext("2d")
          .getImageData(...place, 1, 1).data,
      ],
      says: [...document.querySelectorAll("#tooltip:not([hidden]) :is(h3, td)")].map(
        (each) => each.textContent,
      ),
    });
    return this.page.evaluate(read, [left, top]);
  }

  /**
   * The names of the boxes under the top one, at a part of the width. The page moves the pointer
   * itself, since the browser would take a frame for each move.
   * @param {number} part
   */
  stackAt(part) {
    const walk = ([across, step]) => {
      const frame = document.getElementById("flames");
      const { x, y, width } = frame.querySelector("canvas").getBoundingClientRect();
      const names = [];
      for (let clientY = y + 1.5 * step; ; clientY += step) {
        frame.dispatchEvent(
          new PointerEvent("pointermove", { clientX: x + across * width, clientY }),
        );
        const name = document.querySelector("#tooltip:not([hidden]) h3");
        if (!name) return names;
        names.push(name.textContent);
      }
    };
    return this.page.evaluate(walk, [part, ROW_HEIGHT]);
  }

  /**
   * @param {number} part
   * @param {number} depth
   */
  async clickBox(part, depth, how = {}) {
    const { x, y, width } = await this.place("#flames canvas");
    await this.page.mouse.click(x + part * width, y + (depth + 0.5) * ROW_HEIGHT, how);
  }

  /**
   * @param {number} from A part of the timeline's width.
   * @param {number} to
   */
  async drag(from, to) {
    const { x, y, width } = await this.place("#timeline canvas");
    const [start, end] = [from, to].map((part) => x + LABEL_WIDTH + part * (width - LABEL_WIDTH));
    await this.dragBetween([start, y + 30], [end, y + 30]);
  }

  /**
   * @param {number[]} from A point of the window.
   * @param {number[]} to
   */
  async dragBetween(from, to) {
    const { mouse } = this.page;
    await mouse.move(...from);
    await mouse.down();
    await mouse.move((from[0] + to[0]) / 2, (from[1] + to[1]) / 2);
    await mouse.move(...to);
    await mouse.up();
  }
}
