// A lane's samples over time as bars, split by the kind of the function that was running.
import { memoFor } from "page/memo.js";
import { KIND_NAMES, WAITS } from "page/names.js";
import { tracksOf } from "page/threads.js";
/** @import { Track } from "page/data.js" */
/** @import { Lane } from "page/lanes.js" */
/** @import { View } from "page/view.js" */

/** From the bottom of a bar up. */
export const LAYERS = [...Object.keys(KIND_NAMES), ...WAITS];

export class LaneBars {
  #view;
  #layers;
  /** A wait is one sample however long it is, so where there are any, time gives the heights. */
  #heights;
  /** That of a full bar of one thread or host, so that they compare. */
  #tallestThread = 0;

  /** For each bar, the height of each layer with those under it. */
  of = memoFor((/** @type {Lane} */ lane) => this.#sum(lane.tracks));

  /**
   * @param {View} view
   * @param {number} width In pixels.
   */
  constructor(view, width) {
    const { series, recording, profile } = (this.#view = view);
    const { samples, weight } = series.cells;
    this.#layers = profile.functions.map(({ kind }) => LAYERS.indexOf(kind));
    this.#heights = series.hasWaits || view.hasWindows ? weight : samples;
    // A bar of too few samples would show chance rather than load.
    const enough =
      series.hasWaits || view.hasWindows
        ? Infinity
        : samples.reduce((sum, count) => sum + count, 0) / 16;
    const mostBars = Math.max(1, Math.min(width / (view.hasWindows ? 1 : 4), Math.max(60, enough)));
    this.slotsInBar = Math.max(1, Math.ceil(recording.slotCount / mostBars));
    if (view.hasWindows) this.#tallestThread = this.#tallestHost();
    else if (series.hasWaits) this.#tallestThread = 1000 * recording.slotWidth * this.slotsInBar;
    else
      this.#tallestThread = series.tracks.reduce(
        (most, track) => Math.max(most, this.#tallestOf(track)),
        0,
      );
  }

  #tallestHost() {
    /** @type {Track[][]} */
    const byHost = [];
    for (const track of tracksOf(this.#view.series, { ...this.#view.choices, threads: null }))
      (byHost[track.thread.pid] ??= []).push(track);
    return byHost.reduce((most, tracks) => Math.max(most, ...this.#sum(tracks)), 0);
  }

  /**
   * The height that fills a lane. A group that is busier than any one thread has its own.
   * @param {Lane} lane
   */
  fullHeight(lane) {
    return Math.max(this.#tallestThread, ...(lane.children.length > 0 ? this.of(lane) : []));
  }

  /** @param {Track} track */
  #tallestOf({ begin, end }) {
    const { slot } = this.#view.series.cells;
    let [tallest, height, current] = [0, 0, -1];
    for (let cell = begin; cell < end; ++cell) {
      const bar = Math.floor(slot[cell] / this.slotsInBar);
      height = (bar === current ? height : 0) + this.#heights[cell];
      current = bar;
      tallest = Math.max(tallest, height);
    }
    return tallest;
  }

  /** @param {Track[]} tracks */
  #sum(tracks) {
    const { series, recording, stacks } = this.#view;
    const [{ slot, node }, { tree, isDropped }] = [series.cells, stacks];
    const sums = new Float64Array(Math.ceil(recording.slotCount / this.slotsInBar) * LAYERS.length);
    // An overview has no functions.
    const unknown = LAYERS.indexOf(tree.size === 1 ? "program" : "unknown");
    for (const { begin, end, state } of tracks) {
      const waiting = LAYERS.indexOf(state);
      for (let cell = begin; cell < end; ++cell) {
        if (isDropped?.[node[cell]]) continue;
        const layer =
          waiting >= 0
            ? waiting
            : (this.#layers[tree.function[tree.nodeOf[node[cell]]]] ?? unknown);
        sums[Math.floor(slot[cell] / this.slotsInBar) * LAYERS.length + layer] +=
          this.#heights[cell];
      }
    }
    for (let index = 0; index < sums.length; ++index) {
      if (index % LAYERS.length !== 0) sums[index] += sums[index - 1];
    }
    return sums;
  }
}
