// A page in Firefox, with as much of Playwright's Page as a Reader uses.
import { setTimeout as sleep } from "node:timers/promises";
import { startFirefox } from "./marionette.mjs";

// WebDriver's codes for the keys that type nothing.
const KEYS = {
  Enter: "\uE006",
  Shift: "\uE008",
  Escape: "\uE00C",
  ArrowLeft: "\uE012",
  ArrowUp: "\uE013",
  ArrowRight: "\uE014",
  ArrowDown: "\uE015",
};

/** @typedef {(command: string, parameters?: object) => Promise<any>} Send */

/** @param {Send} send */
function keyboardOf(send) {
  /** @param {string[][]} chords */
  const strike = (chords) => {
    const actions = chords.flatMap((keys) => {
      const values = keys.map((key) => KEYS[key] ?? key);
      return [
        ...values.map((value) => ({ type: "keyDown", value })),
        ...values.reverse().map((value) => ({ type: "keyUp", value })),
      ];
    });
    return send("WebDriver:PerformActions", { actions: [{ type: "key", id: "keys", actions }] });
  };
  return {
    press: (chord) => strike([chord.split("+")]),
    type: (text) => strike([...text].map((letter) => [letter])),
  };
}

/** @param {Send} send */
function mouseOf(send) {
  const act = (...actions) =>
    send("WebDriver:PerformActions", { actions: [{ type: "pointer", id: "mouse", actions }] });
  const to = (x, y) => ({ type: "pointerMove", x: Math.round(x), y: Math.round(y), duration: 0 });
  const [down, up] = ["pointerDown", "pointerUp"].map((type) => ({ type, button: 0 }));
  return {
    move: (x, y) => act(to(x, y)),
    down: () => act(down),
    up: () => act(up),
    click: (x, y, { button = "left", clickCount = 1 } = {}) => {
      const click = [down, up].map((step) => ({ ...step, button: button === "left" ? 0 : 2 }));
      return act(to(x, y), ...Array(clickCount).fill(click).flat());
    },
  };
}

/**
 * @param {string} program
 * @param {{width: number, height: number}} size
 * @param {string[]} problems Gets the errors of the page's scripts, when those are collected.
 */
export async function openFirefox(program, size, problems) {
  const { send, close } = await startFirefox(program);
  const evaluate = (work, argument = null) =>
    send("WebDriver:ExecuteScript", {
      script: `return (${work})(arguments[0]);`,
      args: [argument],
    });
  // A script that runs as a document goes gives nothing.
  const collectProblems = async () => {
    const take = () => {
      if (!window.errors) addEventListener("error", ({ message }) => window.errors.push(message));
      return (window.errors ??= []).splice(0);
    };
    let errors;
    while (!(errors = await evaluate(take))) await sleep(50);
    problems.push(...errors);
  };
  // Marionette may answer while the old document is still there.
  const load = async (command, parameters) => {
    await collectProblems();
    await send(command, parameters);
    const isNew = () => !window.errors && document.readyState === "complete";
    while (!(await evaluate(isNew))) await sleep(50);
    await collectProblems();
  };
  const page = {
    evaluate,
    goto: (url) => load("WebDriver:Navigate", { url }),
    reload: () => load("WebDriver:Refresh"),
    keyboard: keyboardOf(send),
    mouse: mouseOf(send),
    screenshot: async () =>
      Buffer.from(await send("WebDriver:TakeScreenshot", { full: false }), "base64"),
    async setViewportSize({ width, height }) {
      const frame = await evaluate(() => [outerWidth - innerWidth, outerHeight - innerHeight]);
      await send("WebDriver:SetWindowRect", { width: width + frame[0], height: height + frame[1] });
    },
  };
  await page.setViewportSize(size);
  return { page, close, collectProblems };
}
