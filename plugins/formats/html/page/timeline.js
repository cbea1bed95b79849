// Lanes of threads. Dragging selects a time, and a click on a name selects its threads.
import { AXIS_HEIGHT } from "page/axis.js";
import { byId, onKeys } from "page/dom.js";
import { counted } from "page/figures.js";
import { LaneBars } from "page/lane_bars.js";
import { countOf, rowsOf, topLane } from "page/lanes.js";
import { memo } from "page/memo.js";
import { Surface } from "page/surface.js";
import { LABEL_WIDTH, labelLeft, TimelinePainter } from "page/timeline_painter.js";
/** @import { Row } from "page/lanes.js" */
/** @import { View } from "page/view.js" */

const [LOWEST_LANE, USUAL_LANE, TALLEST_LANE] = [20, 24, 80];
const SHORTEST_DRAG = 3;
const KEYBOARD_STEPS = 20;

export class Timeline {
  #view;
  #surface;

  #top = memo(
    () => [
      this.#view.series,
      this.#view.choices.state,
      this.#view.stacks.isDropped,
      this.#view.hasWindows && this.#view.choices.range,
    ],
    () => topLane(this.#view),
  );
  #rows = memo(
    () => [this.#top(), this.#view.choices.laneSearch, this.#view.choices.toggledLanes],
    () => rowsOf(this.#top(), this.#view.choices),
  );
  #bars = memo(
    () => [
      this.#view.series,
      this.#view.stacks,
      this.#surface.width,
      this.#view.hasWindows && this.#view.choices.state,
    ],
    () => new LaneBars(this.#view, this.#surface.width - LABEL_WIDTH),
  );

  /** @param {View} view */
  constructor(view) {
    this.#view = view;
    this.#surface = new Surface(
      byId("timeline"),
      () => this.#arrange(),
      (context) =>
        new TimelinePainter(context, view, this.#surface).paint(
          this.#rows(),
          this.#bars(),
          this.#laneHeight,
        ),
    );
    view.watch(
      ["series", "state", "inlined", "filters", "laneSearch", "toggledLanes", "timelineSize"],
      () => this.#arrange(),
    );
    view.watch(["range", "threads", "theme"], () => this.#surface.draw());
    this.#connectSearch();
    view.watch(["threads"], () => this.#selectedIndex > 0 && this.#reveal(this.#selectedIndex));
    this.#followPointer();
    onKeys(this.#surface.frame, {
      ArrowUp: () => this.#stepLane(-1),
      ArrowDown: () => this.#stepLane(1),
      ArrowLeft: ({ shiftKey }) => this.#stepRange(-1, shiftKey),
      ArrowRight: ({ shiftKey }) => this.#stepRange(1, shiftKey),
      Enter: () => this.#toggle(this.#rows()[this.#selectedIndex]),
    });
  }

  /** Few lanes share the room that the reader has given them. */
  get #laneHeight() {
    const { length } = this.#rows();
    if (this.#view.choices.timelineSize === null) return length > 6 ? LOWEST_LANE : USUAL_LANE;
    const room = Math.floor((this.#surface.height - AXIS_HEIGHT) / length);
    return Math.max(LOWEST_LANE, Math.min(TALLEST_LANE, room));
  }

  get #selectedIndex() {
    return Math.max(
      0,
      this.#rows().findIndex(({ lane }) => lane.key === this.#view.choices.threads),
    );
  }

  #arrange() {
    this.#surface.setContentHeight(AXIS_HEIGHT + this.#rows().length * this.#laneHeight);
    this.#surface.draw();
  }

  #connectSearch() {
    const [view, input] = [this.#view, /** @type {HTMLInputElement} */ (byId("lane-search"))];
    input.addEventListener("input", () =>
      view.choose({ laneSearch: input.value, toggledLanes: [] }, input),
    );
    const enter = () => {
      this.#surface.frame.focus();
      this.#stepLane(1);
    };
    onKeys(input, {
      Enter: enter,
      ArrowDown: enter,
      Escape: () => {
        view.choose({ laneSearch: "" });
        this.#surface.frame.focus();
      },
    });
    view.watch(["laneSearch"], () => {
      if (input.value !== view.choices.laneSearch) input.value = view.choices.laneSearch;
      this.#surface.reveal(0, 0);
    });
    view.watch(["series"], () => {
      const count = countOf(view.series.tracks, view.hasWindows ? "pid" : "tid");
      input.placeholder = `Search ${counted(count, view.hasWindows ? "host" : "thread")}`;
    });
  }

  /** @param {number} y */
  #rowAt(y) {
    if (y < AXIS_HEIGHT) return undefined;
    return this.#rows().at(Math.floor((y + this.#surface.top - AXIS_HEIGHT) / this.#laneHeight));
  }

  /** @param {number} x */
  #slotAt(x, round = Math.round) {
    const part = (x - LABEL_WIDTH) / (this.#surface.width - LABEL_WIDTH);
    return round(Math.max(0, Math.min(1, part)) * this.#view.recording.slotCount);
  }

  #followPointer() {
    const [view, surface, { frame }] = [this.#view, this.#surface, this.#surface];
    /** @type {{x: number, row: Row | undefined} | null} */
    let drag = null;
    frame.addEventListener("pointerdown", (event) => {
      const { x, y } = surface.locate(event);
      if (event.button !== 0 || x >= surface.width) return;
      if (x >= LABEL_WIDTH) {
        drag = { x, row: this.#rowAt(y) };
        frame.setPointerCapture(event.pointerId);
        view.choose({ range: null }, drag);
      } else if (y >= AXIS_HEIGHT) {
        this.#click(this.#rowAt(y), x);
      }
    });
    frame.addEventListener("pointermove", (event) => {
      const { x } = surface.locate(event);
      frame.style.cursor = x < LABEL_WIDTH && !drag ? "pointer" : "crosshair";
      if (!drag || Math.abs(x - drag.x) < SHORTEST_DRAG) return;
      const [first, end] = [Math.min(x, drag.x), Math.max(x, drag.x)].map((each) =>
        this.#slotAt(each),
      );
      if (first < end) view.choose({ range: [first, end] }, drag);
    });
    frame.addEventListener("pointerup", () => {
      if (!drag?.row || !view.hasWindows || view.choices.range) return;
      // A click on a spike selects its host and its windows.
      const { slotsInBar } = this.#bars();
      const first = slotsInBar * Math.floor(this.#slotAt(drag.x, Math.floor) / slotsInBar);
      const end = Math.min(first + slotsInBar, view.recording.slotCount);
      if (first < end) view.choose({ range: [first, end], threads: drag.row.lane.key }, drag);
    });
    frame.addEventListener("lostpointercapture", () => (drag = null));
  }

  /**
   * @param {Row | undefined} row
   * @param {number} x
   */
  #click(row, x) {
    if (row && row.depth > 0 && row.lane.children.length > 0 && x < labelLeft(row))
      return this.#toggle(row);
    const key = row?.lane.key ?? null;
    this.#view.choose({ threads: key === this.#view.choices.threads ? null : key });
  }

  /** @param {Row} row */
  #toggle({ lane: { key, children }, depth }) {
    if (key === null || depth === 0 || children.length === 0) return;
    const { toggledLanes: all } = this.#view.choices;
    this.#view.choose({
      toggledLanes: all.includes(key) ? all.filter((each) => each !== key) : [...all, key],
    });
  }

  /** @param {number} index Of a row. */
  #reveal(index) {
    const height = this.#laneHeight;
    this.#surface.reveal(index * height, AXIS_HEIGHT + (index + 1) * height);
  }

  /** @param {number} offset */
  #stepLane(offset) {
    const rows = this.#rows();
    const index = Math.max(0, Math.min(rows.length - 1, this.#selectedIndex + offset));
    this.#reveal(index);
    this.#view.choose({ threads: rows[index].lane.key }, "lanes' keys");
  }

  /**
   * @param {number} direction
   * @param {boolean} movesEndAlone
   */
  #stepRange(direction, movesEndAlone) {
    const { slotCount } = this.#view.recording;
    const step = Math.ceil(slotCount / KEYBOARD_STEPS);
    const [first, end] =
      this.#view.choices.range ?? (direction > 0 ? [-step, 0] : [slotCount, slotCount + step]);
    const movesEnd = movesEndAlone && this.#view.choices.range !== null;
    const lowest = movesEnd ? first + 1 - end : -first;
    const offset = Math.max(lowest, Math.min(slotCount - end, direction * step));
    this.#view.choose({ range: [movesEnd ? first : first + offset, end + offset] }, "time's keys");
  }
}
