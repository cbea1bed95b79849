// The flame graph's cursor, and the pointer and keys that move it and zoom.
import { NO_FUNCTION } from "page/call_tree.js";
import { BOXES, SELECTED } from "page/choices.js";
import { byId, onKeys } from "page/dom.js";
import { layOut, pathTo } from "page/flame_layout.js";
import { FlamePainter, ROW_HEIGHT } from "page/flame_painter.js";
import { memo } from "page/memo.js";
import { showMenu } from "page/menu.js";
import { Surface } from "page/surface.js";
import { layOutInTime } from "page/time_order.js";
import { hideTooltip, showTooltip } from "page/tooltip.js";
import { directionOf } from "page/zoom.js";
/** @import { Placed } from "page/flame_layout.js" */
/** @import { View } from "page/view.js" */

export class FlameGraph {
  #view;
  #surface;
  /** @type {Placed | null} */
  #cursor = null;
  /** The depth of the box that was last scrolled to. */
  #revealed = 0;

  #layout = memo(
    () => [this.#surface.width, ...BOXES.map((key) => this.#view.choices[key])],
    () =>
      (this.#view.choices.graph === "time" ? layOutInTime : layOut)(
        this.#view,
        this.#surface.width,
      ),
  );
  #painter = memo(
    () => [this.#layout()],
    () => new FlamePainter(this.#view, this.#layout()),
  );

  /** @param {View} view */
  constructor(view) {
    this.#view = view;
    this.#surface = new Surface(
      byId("flames"),
      () => this.#arrange(),
      (context) => this.#painter().paint(context, this.#surface, this.#cursor),
    );
    view.watch(["graph", "root", "down", "up"], () => (this.#revealed = -1));
    view.watch(BOXES, () => this.#arrange());
    view.watch([...SELECTED, "theme"], () => this.#surface.draw());
    this.#followPointer();
    this.#followKeys();
  }

  #arrange() {
    const { rows, focus } = this.#layout();
    this.#surface.setContentHeight(rows.length * ROW_HEIGHT);
    if (focus.depth !== this.#revealed)
      this.#surface.reveal(Math.max(0, focus.depth - 2) * ROW_HEIGHT, rows.length * ROW_HEIGHT);
    this.#revealed = focus.depth;
    byId("no-samples").hidden = focus.box.cost(this.#view.shown.weight) > 0;
    this.#point(null);
    this.#surface.draw();
  }

  /** In time order a box stands for a time. @param {Placed} placed */
  #zoomTo(placed) {
    const { choices } = this.#view;
    const zoom =
      choices.graph === "time"
        ? { range: placed.range ?? null }
        : { [directionOf(choices)]: pathTo(placed) };
    this.#view.choose({ ...zoom, ...selectionOf(placed) });
  }

  /** @param {Placed | null} placed */
  #point(placed) {
    if (!placed) hideTooltip();
    if (placed === this.#cursor) return;
    this.#cursor = placed;
    this.#surface.frame.style.cursor = placed ? "pointer" : "";
    this.#surface.draw();
  }

  /** @param {MouseEvent} event */
  #boxAt(event) {
    const { x, y } = this.#surface.locate(event);
    const row = this.#layout().rows[Math.floor((y + this.#surface.top) / ROW_HEIGHT)];
    return row?.find((placed) => x >= placed.x && x < placed.x + placed.width) ?? null;
  }

  #followPointer() {
    const { frame } = this.#surface;
    frame.addEventListener("pointermove", (event) => {
      this.#point(this.#boxAt(event));
      if (this.#cursor) showTooltip(this.#view, this.#cursor.box, event.clientX, event.clientY);
    });
    frame.addEventListener("pointerleave", () => this.#point(null));
    frame.addEventListener("blur", () => this.#point(null));
    frame.addEventListener("click", (event) => {
      const placed = this.#boxAt(event);
      if (placed) this.#zoomTo(placed);
    });
    frame.addEventListener("contextmenu", (event) => {
      const id = this.#boxAt(event)?.box.function ?? NO_FUNCTION;
      if (id !== NO_FUNCTION) showMenu(this.#view, id, event);
    });
  }

  /** @param {(from: Placed) => Placed | null | undefined} step */
  #move(step) {
    const from = this.#cursor ?? this.#layout().focus;
    const placed = step(from) ?? from;
    const [surface, bottom] = [this.#surface, (placed.depth + 1) * ROW_HEIGHT];
    surface.reveal(bottom - ROW_HEIGHT, bottom);
    this.#point(placed);
    this.#view.choose(selectionOf(placed), "graph's keys");
    const { left, top } = surface.frame.getBoundingClientRect();
    showTooltip(this.#view, placed.box, left + placed.x, top + bottom - surface.top + ROW_HEIGHT);
  }

  #followKeys() {
    /** @param {number} offset */
    const sideways = (offset) => () =>
      this.#move((from) => {
        const row = this.#layout().rows[from.depth];
        return row[row.indexOf(from) + offset];
      });
    onKeys(this.#surface.frame, {
      ArrowLeft: sideways(-1),
      ArrowRight: sideways(1),
      ArrowUp: () => this.#move((from) => from.parent),
      ArrowDown: () =>
        this.#move((from) =>
          this.#layout().rows[from.depth + 1]?.find(({ parent }) => parent === from),
        ),
      Enter: () => {
        if (this.#cursor) this.#zoomTo(this.#cursor);
        this.#move((from) => from);
      },
    });
  }
}

/** @param {Placed} placed */
function selectionOf({ box }) {
  return box.function === NO_FUNCTION ? {} : { selected: box.function };
}
