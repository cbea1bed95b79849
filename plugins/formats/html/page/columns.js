// The columns of the table of functions.
import { changeCell, nameCell, shareCell } from "page/cells.js";
import { comparerOf, textsOf } from "page/change.js";
import { element } from "page/dom.js";
import { amount, whole } from "page/figures.js";
import { shortName, STATE_NAMES, STATES } from "page/names.js";
/** @import { Change } from "page/change.js" */
/** @import { Costs } from "page/costs.js" */
/** @import { View } from "page/view.js" */

/**
 * @typedef {object} Column
 * @property {string} name As in the address.
 * @property {string} heading
 * @property {string} className With "extra" or "minor", it goes as the table gets narrow.
 * @property {(id: number) => number | string} key Numbers sort down at first, and text up.
 * @property {(id: number, largest: number) => HTMLElement} cell Gets the largest key of the column.
 * @property {(id: number) => boolean} [isNoise]
 */

export const COLUMN_NAMES = [
  "self",
  "total",
  "weight",
  "samples",
  ...STATES,
  "before",
  "after",
  "function",
  "file",
];

/**
 * @param {string} name
 * @param {string} heading
 * @param {string} className
 * @param {(id: number) => number} key
 * @param {(id: number) => string} text
 * @returns {Column}
 */
function plainColumn(name, heading, className, key, text) {
  return { name, heading, className, key, cell: (id) => element("td", { className }, text(id)) };
}

/** @param {View} view */
function costColumns({ after, series }) {
  const { weight, samples } = after;
  /** @type {(name: "self" | "total", heading: string) => Column} */
  const shares = (name, heading) => ({
    name,
    heading,
    className: "number",
    key: (id) => weight.share(weight[name][id]),
    cell: (id, largest) => shareCell(weight.share(weight[name][id]), largest),
  });
  /** @type {(name: string, heading: string, key: (id: number) => number, show?: typeof whole) => Column} */
  const numbers = (name, heading, key, show = (value) => amount(value, series)) =>
    plainColumn(name, heading, "number minor", key, (id) => (key(id) > 0 ? show(key(id)) : ""));
  const columns = [shares("self", "Self"), shares("total", "Total")];
  if (series.hasWaits) {
    return [
      ...columns,
      ...series.states.map((state) =>
        numbers(state, STATE_NAMES[state], (id) => after.inState(state).total[id]),
      ),
    ];
  }
  return [
    ...columns,
    numbers("weight", series.isTime ? "Self time" : "Events", (id) => weight.self[id]),
    numbers("samples", "Samples", (id) => samples.self[id], whole),
  ];
}

/**
 * @param {View} view
 * @param {(costIn: (costs: Costs) => number) => Change} compare
 */
function changeColumns(view, compare) {
  /** @type {(id: number, part: "self" | "total") => Change} */
  const changeIn = (id, part) => compare((costs) => costs[part][id]);
  /** @type {(name: "self" | "total", heading: string, className: string) => Column} */
  const changes = (name, heading, className) => ({
    name,
    heading,
    className,
    key: (id) => changeIn(id, name).size,
    isNoise: (id) => changeIn(id, name).isNoise,
    cell: (id, largest) => changeCell(view, changeIn(id, name), largest, className),
  });
  /** @type {(name: "before" | "after", heading: string, index: number) => Column} */
  const side = (name, heading, index) =>
    plainColumn(
      name,
      heading,
      "number",
      (id) => changeIn(id, "self")[name],
      (id) => textsOf(view, changeIn(id, "self"))[index],
    );
  return [
    side("before", "Before", 0),
    side("after", "After", 1),
    changes("self", "Δ Self", "number"),
    changes("total", "Δ Total", "number minor"),
  ];
}

/**
 * @param {View} view
 * @returns {Column[]}
 */
export function columnsOf(view) {
  const { functions, files } = view.profile;
  const compare = comparerOf(view);
  /** @param {number} id */
  const fileOf = (id) => files[functions[id].file];
  return [
    ...(compare ? changeColumns(view, compare) : costColumns(view)),
    {
      name: "function",
      heading: "Function",
      className: "name",
      key: (id) => shortName(functions[id].name),
      cell: (id) => nameCell(functions[id]),
    },
    {
      name: "file",
      heading: "File",
      className: "file extra",
      key: (id) => fileOf(id).name,
      cell: (id) =>
        element("td", { className: "file extra", title: fileOf(id).path }, fileOf(id).name),
    },
  ];
}
