// The flame graph's zoom and cursor, and the pointer and keys that move them.
import { callBox, invertedRoot, layOut, pathTo } from "page/boxes.js";
import { NO_FUNCTION } from "page/call_tree.js";
import { byId, onKeys } from "page/dom.js";
import { paintFlames, ROW_HEIGHT } from "page/flame_painter.js";
import { Surface } from "page/surface.js";
import { hideTooltip, showTooltip } from "page/tooltip.js";
import { SAMPLES } from "page/view.js";
/** @import { Placed } from "page/boxes.js" */
/** @import { View } from "page/view.js" */

export class FlameGraph {
  #view;
  #surface;
  #root;
  #layout;
  /** Functions from the root, so that the zoom outlasts a change of samples. @type {number[]} */
  #zoom = [];
  /** @type {Placed | null} */
  #cursor = null;

  /** @param {View} view */
  constructor(view) {
    this.#view = view;
    this.#root = callBox(view.tree);
    this.#layout = layOut(this.#root, [], view.sums.weight, 0);
    this.#surface = new Surface(
      byId("flames"),
      () => this.#arrange(),
      (context) => paintFlames(context, this.#surface, view, this.#layout, this.#cursor),
    );
    view.watch(["inverted", "inlined"], () => {
      this.#zoom = [];
      this.#surface.reveal(0, 0);
    });
    view.watch([...SAMPLES, "inverted", "widthsBefore"], () => this.#rebuild());
    view.watch(["search", "selected", "theme"], () => this.#surface.draw());
    byId("reset-zoom").addEventListener("click", () => this.resetZoom());
    this.#followPointer();
    this.#followKeys();
  }

  /** Returns whether it was zoomed. */
  resetZoom() {
    const wasZoomed = this.#layout.focus.depth > 0;
    this.#zoomTo(this.#layout.rows[0][0]);
    return wasZoomed;
  }

  get #widths() {
    const { sums, choices } = this.#view;
    return choices.widthsBefore && sums.before ? sums.before : sums.weight;
  }

  #rebuild() {
    const { tree, choices, sums } = this.#view;
    const all = sums.before ? [sums.weight, sums.before] : [sums.weight];
    this.#root = choices.inverted ? invertedRoot(tree, all) : callBox(tree);
    this.#arrange();
  }

  #arrange() {
    this.#layout = layOut(this.#root, this.#zoom, this.#widths, this.#surface.width);
    this.#surface.setContentHeight(this.#layout.rows.length * ROW_HEIGHT);
    byId("reset-zoom").hidden = this.#layout.focus.depth === 0;
    byId("no-samples").hidden = this.#widths.whole > 0;
    this.#point(null);
    this.#surface.draw();
  }

  /** @param {Placed} placed */
  #zoomTo(placed) {
    this.#zoom = pathTo(placed);
    this.#arrange();
    this.#surface.reveal(
      Math.max(0, placed.depth - 2) * ROW_HEIGHT,
      this.#layout.rows.length * ROW_HEIGHT,
    );
  }

  /** @param {Placed} placed */
  #select({ box }) {
    if (box.function !== NO_FUNCTION) this.#view.choose({ selected: box.function });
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
    const row = this.#layout.rows[Math.floor((y + this.#surface.top) / ROW_HEIGHT)];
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
      if (!placed) return;
      this.#select(placed);
      this.#zoomTo(placed);
    });
  }

  /** @param {(from: Placed) => Placed | null | undefined} step */
  #move(step) {
    const from = this.#cursor ?? this.#layout.focus;
    const placed = step(from) ?? from;
    const [surface, bottom] = [this.#surface, (placed.depth + 1) * ROW_HEIGHT];
    surface.reveal(bottom - ROW_HEIGHT, bottom);
    this.#point(placed);
    this.#select(placed);
    const { left, top } = surface.frame.getBoundingClientRect();
    showTooltip(this.#view, placed.box, left + placed.x, top + bottom - surface.top + ROW_HEIGHT);
  }

  #followKeys() {
    /** @param {number} offset */
    const sideways = (offset) => () =>
      this.#move((from) => {
        const row = this.#layout.rows[from.depth];
        return row[row.indexOf(from) + offset];
      });
    onKeys(this.#surface.frame, {
      ArrowLeft: sideways(-1),
      ArrowRight: sideways(1),
      ArrowUp: () => this.#move((from) => from.parent),
      ArrowDown: () =>
        this.#move((from) =>
          this.#layout.rows[from.depth + 1]?.find(({ parent }) => parent === from),
        ),
      Enter: () => {
        this.#zoomTo(this.#cursor ?? this.#layout.focus);
        this.#move((from) => from);
      },
    });
  }
}
