// The sizes of the panels, and the gaps between them, which can be dragged.
import { byId, onKeys } from "page/dom.js";
/** @import { View } from "page/view.js" */

const KEYBOARD_STEP = 40;

/**
 * @typedef {object} Splitter
 * @property {"timelineSize" | "lowerSize" | "tableSize"} key
 * @property {string} panel The element that it sizes. Its own is that and "-splitter".
 * @property {"height" | "width"} side
 * @property {1 | -1} sign Whether the panel grows as it moves down or to the right.
 */

/** @type {Splitter[]} */
const SPLITTERS = [
  { key: "timelineSize", panel: "timeline", side: "height", sign: 1 },
  { key: "lowerSize", panel: "lower", side: "height", sign: -1 },
  { key: "tableSize", panel: "function-panel", side: "width", sign: 1 },
];

/**
 * @param {View} view
 * @param {Splitter} splitter
 */
function connectSplitter(view, { key, panel, side, sign }) {
  const [handle, target, isHeight] = [byId(`${panel}-splitter`), byId(panel), side === "height"];
  const pixels = () => target.getBoundingClientRect()[side];
  /** @type {(size: number, gesture: unknown) => void} */
  const resize = (size, gesture) => {
    const percent = Math.round((1000 * size) / (isHeight ? innerHeight : innerWidth)) / 10;
    view.choose({ [key]: Math.max(5, Math.min(80, percent)) }, gesture);
  };
  /** @param {PointerEvent} event */
  const placeOf = (event) => sign * (isHeight ? event.clientY : event.clientX);

  handle.addEventListener("pointerdown", (start) => {
    const offset = pixels() - placeOf(start);
    handle.setPointerCapture(start.pointerId);
    handle.onpointermove = (event) => resize(offset + placeOf(event), start);
  });
  handle.addEventListener("lostpointercapture", () => (handle.onpointermove = null));
  handle.addEventListener("dblclick", () => view.choose({ [key]: null }));
  onKeys(handle, {
    [isHeight ? "ArrowUp" : "ArrowLeft"]: () => resize(pixels() - sign * KEYBOARD_STEP, key),
    [isHeight ? "ArrowDown" : "ArrowRight"]: () => resize(pixels() + sign * KEYBOARD_STEP, key),
  });
  view.watch([key], () => {
    const size = view.choices[key];
    target.style.setProperty(
      `--${side}`,
      size === null ? null : `${size}${isHeight ? "vh" : "vw"}`,
    );
  });
}

/** @param {View} view */
export function connectPanels(view) {
  byId("timeline-panel").hidden = byId("timeline-splitter").hidden =
    !view.hasTimes && !view.hasOverview;
  for (const splitter of SPLITTERS) connectSplitter(view, splitter);
  view.watch(["flamesOnly"], () => {
    byId("lower").hidden = byId("lower-splitter").hidden = view.choices.flamesOnly;
  });
}
