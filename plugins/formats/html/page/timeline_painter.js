import { AXIS_HEIGHT, paintAxis, paintClock } from "page/axis.js";
import { LAYERS } from "page/lane_bars.js";
import { WAITS } from "page/names.js";
import { Palette } from "page/palette.js";
import { fitName } from "page/surface.js";
import { isAmong } from "page/threads.js";
/** @import { LaneBars } from "page/lane_bars.js" */
/** @import { Row } from "page/lanes.js" */
/** @import { Surface } from "page/surface.js" */
/** @import { View } from "page/view.js" */

export const LABEL_WIDTH = 250;
const SHARE_WIDTH = 46;
const INDENT = 12;

/**
 * Where a row's label starts. What is left of it opens and closes a group.
 * @param {Row} row
 */
export function labelLeft({ depth }) {
  return depth === 0 ? 6 : 8 + depth * INDENT;
}

/** Paints the timeline once. */
export class TimelinePainter {
  #context;
  #view;
  #surface;
  #palette = new Palette();

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {View} view
   * @param {Surface} surface
   */
  constructor(context, view, surface) {
    this.#context = context;
    this.#view = view;
    this.#surface = surface;
  }

  /**
   * @param {Row[]} rows
   * @param {LaneBars} bars
   * @param {number} height Of a row.
   */
  paint(rows, bars, height) {
    const [{ choices, recording }, { top, width }] = [this.#view, this.#surface];
    const first = Math.floor(top / height);
    rows.slice(first, first + this.#surface.height / height + 2).forEach((row, index) => {
      const { lane } = row;
      const y = AXIS_HEIGHT + (first + index) * height - Math.round(top);
      if (lane.key !== null && lane.key === choices.threads)
        this.#fill("selected", 0, y, width, height);
      this.#fill("line", 0, y + height - 1, width, 1);
      this.#paintLabel(row, lane.weight / rows[0].lane.weight, y + height / 2);
      const scale = (height - 4) / bars.fullHeight(lane);
      const heights = bars.of(lane).map((sum) => Math.min(height - 4, sum * scale));
      this.#paintBars(heights, bars.slotsInBar, y + height - 1);
      if (!lane.tracks.every(({ thread }) => isAmong(choices.threads, thread)))
        this.#fill("veil", LABEL_WIDTH, y, width, height - 1);
    });
    const { slotCount, slotWidth } = recording;
    /** @type {[number, number]} */
    const span = [LABEL_WIDTH, width - LABEL_WIDTH];
    if (this.#view.hasWindows) paintClock(this.#context, this.#palette, span, recording);
    else paintAxis(this.#context, this.#palette, span, [0, slotCount], slotWidth);
    this.#paintRange();
  }

  /** @param {number} slot */
  #xOf(slot) {
    const part = slot / this.#view.recording.slotCount;
    return Math.round(LABEL_WIDTH + part * (this.#surface.width - LABEL_WIDTH));
  }

  /**
   * @param {string} colour
   * @param {[x: number, y: number, width: number, height: number]} area
   */
  #fill(colour, ...area) {
    this.#context.fillStyle = this.#palette.colour(colour);
    this.#context.fillRect(...area);
  }

  /**
   * @param {Row} row
   * @param {number} share
   * @param {number} middle
   */
  #paintLabel(row, share, middle) {
    const [context, { lane, depth, isOpen }, left] = [this.#context, row, labelLeft(row)];
    const noteRight = LABEL_WIDTH - 10 - SHARE_WIDTH;
    context.fillStyle = this.#palette.colour("faint");
    context.textAlign = "right";
    context.fillText(lane.note, noteRight, middle);
    if (depth > 0) context.fillText(`${(100 * share || 0).toFixed(1)}%`, LABEL_WIDTH - 8, middle);
    context.textAlign = "left";
    if (depth > 0 && lane.children.length > 0) {
      const corners = isOpen
        ? [
            [-4, -2],
            [4, -2],
            [0, 3],
          ]
        : [
            [-2, -4],
            [-2, 4],
            [3, 0],
          ];
      context.beginPath();
      for (const [x, y] of corners) context.lineTo(left - 9 + x, middle + y);
      context.fill();
    }
    const room = noteRight - context.measureText(lane.note).width - 6 - left;
    context.fillStyle = this.#palette.colour("text");
    context.fillText(fitName(context, lane.label, room), left, middle);
  }

  /**
   * @param {Float64Array} heights In pixels, of each layer of each bar.
   * @param {number} slotsInBar
   * @param {number} bottom
   */
  #paintBars(heights, slotsInBar, bottom) {
    const context = this.#context;
    for (let index = heights.length - 1; index >= 0; --index) {
      const layer = index % LAYERS.length;
      if (heights[index] === (layer === 0 ? 0 : heights[index - 1])) continue;
      const slot = Math.floor(index / LAYERS.length) * slotsInBar;
      const [left, height] = [this.#xOf(slot), Math.max(1, heights[index])];
      const wait = WAITS.find((state) => state === LAYERS[layer]);
      context.fillStyle = wait
        ? this.#palette.ofWait(context, wait, "lane")
        : this.#palette.colour(LAYERS[layer]);
      context.fillRect(left, bottom - height, this.#xOf(slot + slotsInBar) - left, height);
    }
  }

  #paintRange() {
    const [{ range }, { width, height }] = [this.#view.choices, this.#surface];
    if (!range) return;
    const [left, right] = range.map((slot) => this.#xOf(slot));
    this.#fill("veil", LABEL_WIDTH, AXIS_HEIGHT, left - LABEL_WIDTH, height);
    this.#fill("veil", right, AXIS_HEIGHT, width - right, height);
    for (const x of [left, right - 2]) this.#fill("accent", x, AXIS_HEIGHT - 2, 2, height);
    this.#fill("accent", left, AXIS_HEIGHT - 2, right - left, 2);
  }
}
