import { Palette } from "page/palette.js";
import { fitName } from "page/surface.js";
import { duration, KIND_NAMES } from "page/text.js";
/** @import { Track } from "page/data.js" */
/** @import { Lane } from "page/lanes.js" */
/** @import { Surface } from "page/surface.js" */
/** @import { View } from "page/view.js" */

export const AXIS_HEIGHT = 20;
export const LANE_HEIGHT = 24;
export const LABEL_WIDTH = 190;
const KINDS = Object.keys(KIND_NAMES);

/** Samples over time as bars, split by the kind of the function that was running. */
export class TimelinePainter {
  #view;
  #lanes;
  #width;
  #slotsInBar;
  #barCount;
  #kinds;
  /** The tallest bar of any one thread, so that threads compare. */
  #tallest = 0;
  /** @type {Map<Lane, Float64Array>} */
  #bars = new Map();

  /**
   * @param {View} view
   * @param {Lane[]} lanes
   * @param {number} width Of the whole surface.
   */
  constructor(view, lanes, width) {
    const { series, recording, profile } = view;
    this.surfaceWidth = width;
    this.#view = view;
    this.#lanes = lanes;
    this.#width = Math.max(1, width - LABEL_WIDTH);
    this.#kinds = profile.functions.map(({ kind }) => KINDS.indexOf(kind));
    // A bar of too few samples would show chance rather than load.
    const samples = series.cells.samples.reduce((sum, count) => sum + count, 0);
    const mostBars = Math.max(1, Math.min(this.#width / 4, Math.max(60, samples / 16)));
    this.#slotsInBar = Math.max(1, Math.ceil(recording.slotCount / mostBars));
    this.#barCount = Math.ceil(recording.slotCount / this.#slotsInBar);
    for (const track of series.tracks)
      this.#tallest = Math.max(this.#tallest, this.#tallestOf(track));
  }

  /** @param {number} slot */
  xOf(slot) {
    return LABEL_WIDTH + (slot / this.#view.recording.slotCount) * this.#width;
  }

  /** @param {number} x */
  slotAt(x) {
    const part = Math.max(0, Math.min(1, (x - LABEL_WIDTH) / this.#width));
    return Math.round(part * this.#view.recording.slotCount);
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {Surface} surface
   */
  paint(context, surface) {
    const palette = new Palette();
    const first = Math.floor(surface.top / LANE_HEIGHT);
    this.#lanes.slice(first, first + surface.height / LANE_HEIGHT + 2).forEach((lane, index) => {
      const top = AXIS_HEIGHT + (first + index) * LANE_HEIGHT - Math.round(surface.top);
      this.#paintLane(context, palette, lane, top);
    });
    this.#paintAxis(context, palette);
    const { range } = this.#view.choices;
    if (!range) return;
    const [left, right] = range.map((slot) => Math.round(this.xOf(slot)));
    context.fillStyle = palette.colour("veil");
    context.fillRect(LABEL_WIDTH, AXIS_HEIGHT, left - LABEL_WIDTH, surface.height);
    context.fillRect(right, AXIS_HEIGHT, surface.width - right, surface.height);
    context.fillStyle = palette.colour("accent");
    for (const x of [left, right - 2]) context.fillRect(x, AXIS_HEIGHT - 2, 2, surface.height);
    context.fillRect(left, AXIS_HEIGHT - 2, right - left, 2);
  }

  /** @param {Track} track */
  #tallestOf({ begin, end }) {
    const { slot, samples } = this.#view.series.cells;
    let [tallest, height, current] = [0, 0, -1];
    for (let cell = begin; cell < end; ++cell) {
      const bar = Math.floor(slot[cell] / this.#slotsInBar);
      height = (bar === current ? height : 0) + samples[cell];
      current = bar;
      tallest = Math.max(tallest, height);
    }
    return tallest;
  }

  /**
   * For each bar, the samples of each kind and of those before it.
   * @param {Lane} lane
   */
  #barsOf(lane) {
    const known = this.#bars.get(lane);
    if (known) return known;
    const { slot, node, samples } = this.#view.series.cells;
    const functions = this.#view.profile.tree.function;
    const sums = new Float64Array(this.#barCount * KINDS.length);
    for (const { begin, end } of lane.tracks) {
      for (let cell = begin; cell < end; ++cell) {
        const bar = Math.floor(slot[cell] / this.#slotsInBar);
        sums[bar * KINDS.length + this.#kinds[functions[node[cell]]]] += samples[cell];
      }
    }
    for (let index = 0; index < sums.length; ++index) {
      if (index % KINDS.length !== 0) sums[index] += sums[index - 1];
    }
    this.#bars.set(lane, sums);
    return sums;
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {Palette} palette
   * @param {Lane} lane
   * @param {number} top
   */
  #paintLane(context, palette, lane, top) {
    const { threads } = this.#view.choices;
    const [middle, bottom] = [top + LANE_HEIGHT / 2, top + LANE_HEIGHT - 1];
    if (threads !== null && lane.threads === threads) {
      context.fillStyle = palette.colour("selected");
      context.fillRect(0, top, LABEL_WIDTH + this.#width, LANE_HEIGHT);
    }
    context.fillStyle = palette.colour("line");
    context.fillRect(0, bottom, LABEL_WIDTH + this.#width, 1);
    const noteLeft = LABEL_WIDTH - 12 - context.measureText(lane.note).width;
    context.fillStyle = palette.colour("faint");
    context.fillText(lane.note, noteLeft, middle);
    context.fillStyle = palette.colour("text");
    context.fillText(fitName(context, lane.label, noteLeft - 12), 6, middle);

    const sums = this.#barsOf(lane);
    const tallest =
      lane.tracks.length > 1 ? Math.max(...this.#barsOf(this.#lanes[0])) : this.#tallest;
    for (let index = sums.length - 1; index >= 0; --index) {
      if (sums[index] === (index % KINDS.length === 0 ? 0 : sums[index - 1])) continue;
      const slot = Math.floor(index / KINDS.length) * this.#slotsInBar;
      const [left, right] = [slot, slot + this.#slotsInBar].map((each) =>
        Math.round(this.xOf(each)),
      );
      const height = Math.max(1, (sums[index] / tallest) * (LANE_HEIGHT - 5));
      context.fillStyle = palette.colour(KINDS[index % KINDS.length]);
      context.fillRect(left, bottom - height, right - left, height);
    }
    if (threads !== null && lane.threads !== threads) {
      context.fillStyle = palette.colour("veil");
      context.fillRect(LABEL_WIDTH, top, this.#width, LANE_HEIGHT - 1);
    }
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {Palette} palette
   */
  #paintAxis(context, palette) {
    const { slotCount, slotWidth } = this.#view.recording;
    context.fillStyle = palette.colour("panel");
    context.fillRect(0, 0, LABEL_WIDTH + this.#width, AXIS_HEIGHT);
    const span = slotCount * slotWidth;
    const shortest = (span * 80) / this.#width;
    const power = 10 ** Math.floor(Math.log10(shortest));
    const step = power * ([1, 2, 5].find((factor) => factor * power >= shortest) ?? 10);
    context.fillStyle = palette.colour("faint");
    for (let time = 0; time < span - shortest / 2; time += step) {
      const x = Math.round(this.xOf(time / slotWidth));
      context.fillRect(x, 4, 1, AXIS_HEIGHT - 8);
      context.fillText(duration(1000 * time, 4), x + 5, AXIS_HEIGHT / 2);
    }
  }
}
