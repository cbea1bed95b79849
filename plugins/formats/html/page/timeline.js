// A lane for each thread. Dragging selects a time, and a click on a name selects the thread.
import { byId, onKeys } from "page/dom.js";
import { lanesOf } from "page/lanes.js";
import { Surface } from "page/surface.js";
import { AXIS_HEIGHT, LABEL_WIDTH, LANE_HEIGHT, TimelinePainter } from "page/timeline_painter.js";
/** @import { Lane } from "page/lanes.js" */
/** @import { View } from "page/view.js" */

const SHORTEST_DRAG = 3;
const KEYBOARD_STEPS = 20;

export class Timeline {
  #view;
  #surface;
  /** @type {TimelinePainter | undefined} */
  #cachedPainter;
  /** @type {Lane[]} */
  #lanes = [];

  /** @param {View} view */
  constructor(view) {
    this.#view = view;
    this.#surface = new Surface(
      byId("timeline"),
      () => this.#surface.draw(),
      (context) => this.#painter.paint(context, this.#surface),
    );
    view.watch(["series"], () => this.#arrange());
    view.watch(["range", "threads", "theme"], () => this.#surface.draw());
    this.#followPointer();
    onKeys(this.#surface.frame, {
      ArrowUp: () => this.#stepThread(-1),
      ArrowDown: () => this.#stepThread(1),
      ArrowLeft: ({ shiftKey }) => this.#stepRange(-1, shiftKey),
      ArrowRight: ({ shiftKey }) => this.#stepRange(1, shiftKey),
    });
  }

  get #painter() {
    const { width } = this.#surface;
    if (this.#cachedPainter?.surfaceWidth === width) return this.#cachedPainter;
    return (this.#cachedPainter = new TimelinePainter(this.#view, this.#lanes, width));
  }

  #arrange() {
    this.#lanes = lanesOf(this.#view.series);
    this.#surface.setContentHeight(AXIS_HEIGHT + this.#lanes.length * LANE_HEIGHT);
    this.#cachedPainter = undefined;
    this.#surface.draw();
  }

  #followPointer() {
    const [view, surface, { frame }] = [this.#view, this.#surface, this.#surface];
    /** @type {number | null} */
    let dragStart = null;
    frame.addEventListener("pointerdown", (event) => {
      const { x, y } = surface.locate(event);
      if (event.button !== 0 || x >= surface.width) return;
      if (x >= LABEL_WIDTH) {
        dragStart = x;
        frame.setPointerCapture(event.pointerId);
        view.choose({ range: null });
      } else if (y >= AXIS_HEIGHT) {
        const threads =
          this.#lanes[Math.floor((y + surface.top - AXIS_HEIGHT) / LANE_HEIGHT)]?.threads ?? null;
        view.choose({ threads: threads === view.choices.threads ? null : threads });
      }
    });
    frame.addEventListener("pointermove", (event) => {
      const { x } = surface.locate(event);
      frame.style.cursor = x < LABEL_WIDTH && dragStart === null ? "pointer" : "crosshair";
      if (dragStart === null || Math.abs(x - dragStart) < SHORTEST_DRAG) return;
      const [first, end] = [Math.min(x, dragStart), Math.max(x, dragStart)].map((each) =>
        this.#painter.slotAt(each),
      );
      if (first < end) view.choose({ range: [first, end] });
    });
    frame.addEventListener("lostpointercapture", () => (dragStart = null));
  }

  /** @param {number} offset */
  #stepThread(offset) {
    const current = this.#lanes.findIndex(({ threads }) => threads === this.#view.choices.threads);
    const index = Math.max(0, Math.min(this.#lanes.length - 1, current + offset));
    this.#surface.reveal(index * LANE_HEIGHT, AXIS_HEIGHT + (index + 1) * LANE_HEIGHT);
    this.#view.choose({ threads: this.#lanes[index].threads });
  }

  /**
   * @param {number} direction
   * @param {boolean} movesEndAlone
   */
  #stepRange(direction, movesEndAlone) {
    const { slotCount } = this.#view.recording;
    const step = Math.ceil(slotCount / KEYBOARD_STEPS);
    const { range } = this.#view.choices;
    if (!range) {
      this.#view.choose({ range: direction > 0 ? [0, step] : [slotCount - step, slotCount] });
      return;
    }
    const [first, end] = range;
    const lowest = movesEndAlone ? first + 1 - end : -first;
    const offset = Math.max(lowest, Math.min(slotCount - end, direction * step));
    this.#view.choose({ range: [movesEndAlone ? first : first + offset, end + offset] });
  }
}
