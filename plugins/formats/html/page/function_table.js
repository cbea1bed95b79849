// The sortable table of functions. Rows are made as they are scrolled to.
import { openAsRoot } from "page/actions.js";
import { ROWS } from "page/choices.js";
import { byId, element, onKeys } from "page/dom.js";
import { whole } from "page/figures.js";
import { showMenu } from "page/menu.js";
/** @import { Column } from "page/columns.js" */
/** @import { View } from "page/view.js" */

const ROWS_AT_ONCE = 40;

/** @param {Column[]} columns */
function noiseDivider(columns) {
  const cells = columns.slice(1).map(({ className }) => element("td", { className }));
  const words = element("td", {}, "Within sampling noise");
  return element("tr", { className: "divider" }, words, ...cells);
}

export class FunctionTable {
  #view;
  #frame = byId("functions");
  #body = byId("function-rows");
  /** By column, the size of key that fills a cell's bar. @type {number[]} */
  #largest = [];
  /** Those made so far. @type {HTMLElement[]} */
  #rows = [];

  /** @param {View} view */
  constructor(view) {
    this.#view = view;
    view.watch(ROWS, () => this.#fill());
    view.watch(["selected"], () => this.#markSelected());
    this.#frame.addEventListener("scroll", () => {
      const { scrollTop, clientHeight, scrollHeight } = this.#frame;
      if (scrollTop + 2 * clientHeight > scrollHeight)
        this.#showUpTo(this.#rows.length + ROWS_AT_ONCE);
    });
    onKeys(this.#frame, {
      ArrowUp: () => this.#step(-1),
      ArrowDown: () => this.#step(1),
      PageUp: () => this.#step(-10),
      PageDown: () => this.#step(10),
      Home: () => this.#step(-Infinity),
      Enter: ({ target }) => target === this.#frame && openAsRoot(view, view.selected),
    });
  }

  /** @param {number} offset */
  #step(offset) {
    const { ranking, selected } = this.#view;
    const { ids } = ranking;
    const index = Math.max(0, Math.min(ids.length - 1, ids.indexOf(selected ?? -1) + offset));
    this.#frame.focus();
    if (index < ids.length) this.#view.choose({ selected: ids[index] }, "table's keys");
  }

  #fill() {
    const { ranking, found } = this.#view;
    const { columns, ids } = ranking;
    this.#largest = columns.map(({ className, key }) =>
      className.startsWith("number")
        ? ids.reduce((most, id) => Math.max(most, Math.abs(Number(key(id)))), 0)
        : 0,
    );
    this.#showHeadings();
    byId("function-count").textContent = whole(ids.length);
    byId("no-functions").hidden = ids.length > 0 || !found.matches;
    this.#body.replaceChildren();
    this.#rows = [];
    this.#frame.scrollTop = 0;
    this.#showUpTo(ROWS_AT_ONCE);
  }

  #showHeadings() {
    const view = this.#view;
    const { columns, sorted, isDescending } = view.ranking;
    const row = byId("function-headings");
    const cells = columns.map((column, index) => {
      const onclick = () => {
        const isReversed = column === sorted && !view.choices.isReversed;
        view.choose({ sort: column.name, isReversed });
        row.querySelectorAll("button")[index].focus();
      };
      const button = element("button", { onclick }, column.heading);
      const cell = element("th", { className: column.className }, button);
      if (column === sorted)
        cell.setAttribute("aria-sort", isDescending ? "descending" : "ascending");
      return cell;
    });
    row.replaceChildren(...cells);
  }

  /** @param {number} count */
  #showUpTo(count) {
    const view = this.#view;
    const { columns, ids, firstNoise } = view.ranking;
    for (const id of ids.slice(this.#rows.length, count)) {
      const row = element(
        "tr",
        {
          onclick: () => view.choose({ selected: id }),
          ondblclick: () => openAsRoot(view, id),
          oncontextmenu: (event) => showMenu(view, id, event),
        },
        ...columns.map(({ cell }, index) => cell(id, this.#largest[index])),
      );
      row.setAttribute("aria-selected", String(id === view.selected));
      if (this.#rows.length === firstNoise) this.#body.append(noiseDivider(columns));
      this.#rows.push(row);
      this.#body.append(row);
    }
  }

  #markSelected() {
    const index = this.#view.ranking.ids.indexOf(this.#view.selected ?? -1);
    this.#body.querySelector("[aria-selected=true]")?.setAttribute("aria-selected", "false");
    // A function far down the table is not worth thousands of rows.
    if (index < 0 || index > this.#rows.length + 10 * ROWS_AT_ONCE) return;
    this.#showUpTo(index + ROWS_AT_ONCE / 2);
    const row = this.#rows[index];
    row.setAttribute("aria-selected", "true");
    const [{ top, bottom, height }, frame] = [row, this.#frame].map((each) =>
      each.getBoundingClientRect(),
    );
    this.#frame.scrollTop += Math.min(top - frame.top - height, Math.max(0, bottom - frame.bottom));
  }
}
