import { paintAxis } from "page/axis.js";
import { NO_FUNCTION } from "page/call_tree.js";
import { comparerOf } from "page/change.js";
import { memoFor } from "page/memo.js";
import { shortName, WAITS } from "page/names.js";
import { Palette } from "page/palette.js";
import { fitName } from "page/surface.js";
/** @import { Layout, Placed } from "page/flame_layout.js" */
/** @import { Surface } from "page/surface.js" */
/** @import { View } from "page/view.js" */

export const ROW_HEIGHT = 20;
const BOX_HEIGHT = ROW_HEIGHT - 1;
const PADDING = 5;
const NARROWEST_LABELLED = 28;
// Below this part of the zoomed box, no change gets the full colour.
const SMALLEST_FULL_CHANGE = 0.05;

/** Paints one layout, as often as the pointer moves. */
export class FlamePainter {
  #view;
  #layout;
  /** In a comparison: from -1, for the box that shrank most, to 1. */
  #strengthOf;

  /**
   * @param {View} view
   * @param {Layout} layout
   */
  constructor(view, layout) {
    this.#view = view;
    this.#layout = layout;
    const compare = comparerOf(view);
    if (!compare) return;
    const sizeOf = memoFor((/** @type {Placed} */ { box }) => {
      const { size, isNoise } = compare(box.cost);
      return isNoise ? 0 : size;
    });
    const { before, after } = compare(layout.focus.box.cost);
    const largest = layout.rows
      .slice(layout.focus.depth + Number(layout.focus.box.function === NO_FUNCTION))
      .flat()
      .reduce(
        (most, each) => Math.max(most, Math.abs(sizeOf(each))),
        SMALLEST_FULL_CHANGE * Math.max(before, after),
      );
    this.#strengthOf = (/** @type {Placed} */ placed) =>
      Math.max(-1, Math.min(1, sizeOf(placed) / largest || 0));
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {Surface} surface
   * @param {Placed | null} marked The box under the pointer or the keyboard's cursor.
   */
  paint(context, surface, marked) {
    const { profile, choices, recording, found, selected } = this.#view;
    const { rows, focus } = this.#layout;
    const palette = new Palette();
    const first = Math.floor(surface.top / ROW_HEIGHT);
    context.save();
    context.translate(0, -Math.round(surface.top));
    for (const placed of rows.slice(first, first + surface.height / ROW_HEIGHT + 2).flat()) {
      const id = placed.box.function;
      const isMuted = id === NO_FUNCTION || found.matches?.[id] === false;
      context.globalAlpha = placed.depth < focus.depth ? 0.55 : 1;
      context.fillStyle = isMuted ? palette.colour("muted-box") : this.#colourOf(placed, palette);
      paintBox(context, palette, placed, isMuted);
      context.globalAlpha = 1;
      if (placed === marked || (id === selected && placed.width > 4))
        outline(context, palette, placed, placed === marked ? 2 : 1);
      if (placed.width < NARROWEST_LABELLED) continue;
      const name = id === NO_FUNCTION ? "all" : shortName(profile.functions[id].name);
      context.fillStyle = palette.colour(isMuted ? "faint" : "box-text");
      const text = fitName(context, name, placed.width - 1 - 2 * PADDING);
      context.fillText(text, placed.x + PADDING, (placed.depth + 0.5) * ROW_HEIGHT);
    }
    context.restore();
    if (choices.graph !== "time") return;
    const range = choices.range ?? [0, recording.slotCount];
    paintAxis(context, palette, [0, surface.width], range, recording.slotWidth);
  }

  /**
   * @param {Placed} placed
   * @param {Palette} palette
   */
  #colourOf(placed, palette) {
    return this.#strengthOf
      ? palette.ofChange(this.#strengthOf(placed))
      : palette.ofFunction(this.#view.profile.functions[placed.box.function]);
  }
}

/** A gap parts a box from the next, unless it would take most of it. @param {Placed} placed */
function paintedWidth({ width }) {
  return width > 2 ? width - 1 : width;
}

/**
 * In the context's colour.
 * @param {CanvasRenderingContext2D} context
 * @param {Palette} palette
 * @param {Placed} placed
 * @param {boolean} isMuted
 */
function paintBox(context, palette, placed, isMuted) {
  const [x, y, width] = [placed.x, placed.depth * ROW_HEIGHT, paintedWidth(placed)];
  if (width > 6) {
    context.beginPath();
    context.roundRect(x, y, width, BOX_HEIGHT, 2);
    context.fill();
  } else {
    context.fillRect(x, y, width, BOX_HEIGHT);
  }
  for (const state of isMuted ? [] : WAITS) {
    for (const [left, length] of placed.waits[state]) {
      context.fillStyle = palette.ofWait(context, state, "box");
      context.fillRect(left, y, Math.min(length, Math.max(0, x + width - left)), BOX_HEIGHT);
    }
  }
  for (const [left, length] of placed.narrow) {
    context.fillStyle = palette.colour("muted-box");
    context.fillRect(left, y + ROW_HEIGHT, length, BOX_HEIGHT);
  }
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Palette} palette
 * @param {Placed} placed
 * @param {number} thickness
 */
function outline(context, palette, placed, thickness) {
  const [x, y] = [placed.x, placed.depth * ROW_HEIGHT].map((edge) => edge + thickness / 2);
  context.strokeStyle = palette.colour("text");
  context.lineWidth = thickness;
  context.strokeRect(x, y, paintedWidth(placed) - thickness, BOX_HEIGHT - thickness);
}
