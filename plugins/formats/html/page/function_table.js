// The sortable table of functions. Rows are made as they are scrolled to.
import { changeCell, nameCell, shareCell } from "page/cells.js";
import { byId, element, onKeys } from "page/dom.js";
import { amount, shortName, whole } from "page/text.js";
import { SAMPLES } from "page/view.js";
/** @import { View } from "page/view.js" */

/**
 * @typedef {object} Column
 * @property {string} heading
 * @property {string} className
 * @property {(id: number) => number | string} key Numbers sort down at first, and text up.
 * @property {(id: number, largest: number) => HTMLElement} cell Gets the largest key of the column.
 */

const ROWS_AT_ONCE = 40;

/**
 * @param {View} view
 * @returns {Column[]}
 */
function columnsOf(view) {
  const {
    series,
    profile: { functions, files },
  } = view;
  const { weight, samples, before } = view.sums;
  /** @type {(heading: string, key: (id: number) => number) => Column} */
  const shares = (heading, key) => ({
    heading,
    className: "number",
    key,
    cell: (id, largest) => shareCell(key(id), largest),
  });
  /** @type {(heading: string, values: Float64Array, show: (value: number) => string) => Column} */
  const numbers = (heading, values, show) => ({
    heading,
    className: "number extra",
    key: (id) => values[id],
    cell: (id) =>
      element("td", { className: "number extra" }, values[id] > 0 ? show(values[id]) : ""),
  });
  /** @type {(heading: string, part: "self" | "total") => Column} */
  const changes = (heading, part) => {
    /** @param {number} id */
    const change = (id) => view.change((costs) => costs[part][id]);
    return {
      heading,
      className: "number",
      key: (id) => Math.abs(change(id)),
      cell: (id, largest) => changeCell(change(id), largest),
    };
  };
  /** @param {number} id */
  const fileOf = (id) => files[functions[id].file];
  return [
    ...(before
      ? [
          changes("Δ Self", "self"),
          changes("Δ Total", "total"),
          shares("Old self", (id) => before.share(before.self[id])),
          shares("New self", (id) => weight.share(weight.self[id])),
        ]
      : [
          shares("Self", (id) => weight.share(weight.self[id])),
          shares("Total", (id) => weight.share(weight.total[id])),
          numbers(series.isTime ? "Self time" : "Events", weight.self, (value) =>
            amount(value, series),
          ),
          numbers("Samples", samples.self, whole),
        ]),
    {
      heading: "Function",
      className: "name",
      key: (id) => shortName(functions[id].name),
      cell: (id) => nameCell(functions[id]),
    },
    {
      heading: "File",
      className: "file",
      key: (id) => fileOf(id).name,
      cell: (id) => element("td", { className: "file", title: fileOf(id).path }, fileOf(id).name),
    },
  ];
}

export class FunctionTable {
  #view;
  #frame = byId("functions");
  #body = byId("function-rows");
  #sorted = 0;
  #isReversed = false;
  /** @type {Column[]} */
  #columns = [];
  /** @type {number[]} */
  #largest = [];
  /** Functions, in the order shown. @type {number[]} */
  #ids = [];

  /** @param {View} view */
  constructor(view) {
    this.#view = view;
    view.watch([...SAMPLES, "search"], () => this.#fill());
    view.watch(["selected"], () => this.#markSelected());
    view.watch(SAMPLES, () => {
      if (!this.#ids.includes(view.choices.selected ?? -1)) this.step(-Infinity);
    });
    this.#frame.addEventListener("scroll", () => {
      const { scrollTop, clientHeight, scrollHeight } = this.#frame;
      if (scrollTop + 2 * clientHeight > scrollHeight)
        this.#showUpTo(this.#body.children.length + ROWS_AT_ONCE);
    });
    onKeys(this.#frame, {
      ArrowUp: () => this.step(-1),
      ArrowDown: () => this.step(1),
      PageUp: () => this.step(-10),
      PageDown: () => this.step(10),
      Home: () => this.step(-Infinity),
    });
  }

  /** @param {number} offset */
  step(offset) {
    const current = this.#ids.indexOf(this.#view.choices.selected ?? -1);
    const index = Math.max(0, Math.min(this.#ids.length - 1, current + offset));
    if (index < this.#ids.length) this.#view.choose({ selected: this.#ids[index] });
  }

  #fill() {
    const { profile, sums, matches } = this.#view;
    this.#columns = columnsOf(this.#view);
    const ids = [...profile.functions.keys()].filter(
      (id) =>
        (sums.samples.total[id] > 0 || Boolean(sums.before?.total[id])) &&
        (!matches || matches[id]),
    );
    this.#largest = this.#columns.map(({ className, key }) =>
      className === "number" ? ids.reduce((most, id) => Math.max(most, Number(key(id))), 0) : 0,
    );
    const { key, className } = this.#columns[this.#sorted];
    const isDescending = className.startsWith("number") !== this.#isReversed;
    const sign = isDescending ? -1 : 1;
    this.#ids = ids
      .map((id) => ({ id, key: key(id), total: sums.weight.total[id] }))
      .sort((left, right) =>
        left.key < right.key ? -sign : left.key > right.key ? sign : right.total - left.total,
      )
      .map(({ id }) => id);
    this.#showHeadings(isDescending);
    byId("function-count").textContent = whole(ids.length);
    this.#body.replaceChildren();
    this.#frame.scrollTop = 0;
    this.#showUpTo(ROWS_AT_ONCE);
  }

  /** @param {boolean} isDescending */
  #showHeadings(isDescending) {
    const row = byId("function-headings");
    const cells = this.#columns.map(({ heading, className }, index) => {
      const onclick = () => {
        this.#isReversed = index === this.#sorted && !this.#isReversed;
        this.#sorted = index;
        this.#fill();
        row.querySelectorAll("button")[index].focus();
      };
      const ariaSort = index !== this.#sorted ? null : isDescending ? "descending" : "ascending";
      return element("th", { className, ariaSort }, element("button", { onclick }, heading));
    });
    row.replaceChildren(...cells);
  }

  /** @param {number} count */
  #showUpTo(count) {
    for (const id of this.#ids.slice(this.#body.children.length, count)) {
      const cells = this.#columns.map(({ cell }, index) => cell(id, this.#largest[index]));
      const ariaSelected = String(id === this.#view.choices.selected);
      this.#body.append(
        element(
          "tr",
          { ariaSelected, onclick: () => this.#view.choose({ selected: id }) },
          ...cells,
        ),
      );
    }
  }

  #markSelected() {
    const index = this.#ids.indexOf(this.#view.choices.selected ?? -1);
    this.#body.querySelector("[aria-selected=true]")?.setAttribute("aria-selected", "false");
    // A function far down the table is not worth thousands of rows.
    if (index < 0 || index > this.#body.children.length + 10 * ROWS_AT_ONCE) return;
    this.#showUpTo(index + ROWS_AT_ONCE / 2);
    const row = this.#body.children[index];
    row.ariaSelected = "true";
    const [{ top, bottom, height }, frame] = [
      row.getBoundingClientRect(),
      this.#frame.getBoundingClientRect(),
    ];
    this.#frame.scrollTop += Math.min(top - frame.top - height, Math.max(0, bottom - frame.bottom));
  }
}
