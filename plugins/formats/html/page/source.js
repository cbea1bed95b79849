// The source lines of a function, with their costs.
import { shareCell } from "page/cells.js";
import { element } from "page/dom.js";
import { baseName } from "page/text.js";
/** @import { Kind, Line, Source } from "page/data.js" */
/** @import { View } from "page/view.js" */

const CONTEXT_LINES = 4;

/**
 * The costly lines, and those around them that there is text for.
 * @param {Map<number, Line>} costs
 * @param {Map<number, string>} texts
 */
function numbersToShow(costs, texts) {
  const numbers = new Set(costs.keys());
  for (const number of costs.keys()) {
    for (let near = number - CONTEXT_LINES; near <= number + CONTEXT_LINES; ++near) {
      if (texts.has(near)) numbers.add(near);
    }
  }
  return [...numbers].sort((left, right) => left - right);
}

/** @param {Source} source */
function headingOf({ path, problem }) {
  if (path === "") return "Code without a line";
  return problem === "" ? baseName(path) : `${path} ${problem}`;
}

/**
 * @param {Source} source
 * @param {Map<number, Line>} costs
 * @param {number} whole The weight of the whole series.
 * @param {number} largest That of the function's heaviest line.
 */
function tableOf(source, costs, whole, largest) {
  const texts = new Map(source.lines);
  const rows = numbersToShow(costs, texts).map((number, index, numbers) => {
    const [, self, total] = costs.get(number) ?? [number, 0, 0];
    const row = element(
      "tr",
      {},
      shareCell(self / whole, largest / whole),
      shareCell(total / whole, largest / whole),
      element("td", { className: "line" }, number > 0 ? String(number) : ""),
      element("td", { className: "code" }, texts.get(number) ?? ""),
    );
    row.classList.toggle("hottest", total === largest);
    row.classList.toggle("after-gap", index > 0 && numbers[index - 1] !== number - 1);
    return row;
  });
  const headings = element(
    "tr",
    {},
    element("th", { className: "number" }, "Self"),
    element("th", { className: "number" }, "Total"),
    element("th", { className: "line" }, "Line"),
    element("th", { title: source.path }, headingOf(source)),
  );
  return element(
    "table",
    { className: "source" },
    element("thead", {}, headings),
    element("tbody", {}, ...rows),
  );
}

/**
 * The costs of lines by source file. In a comparison, a function's copies each bring some.
 * @param {View} view
 * @param {number} selected
 */
export function linesOf({ profile, series, choices }, selected) {
  const withInlined = choices.inlined || series.listings.every((listing) => listing.withInlined);
  /** @type {Map<Source, Map<number, Line>>} */
  const bySource = new Map();
  for (const listing of series.listings) {
    if (listing.function !== selected || listing.withInlined !== withInlined) continue;
    const source = profile.sources[listing.source];
    const costs = bySource.get(source) ?? new Map();
    bySource.set(source, costs);
    for (const [number, self, total] of listing.lines) {
      const [, oldSelf, oldTotal] = costs.get(number) ?? [number, 0, 0];
      costs.set(number, [number, oldSelf + self, oldTotal + total]);
    }
  }
  return [...bySource].sort(([left], [right]) => Number(!left.path) - Number(!right.path));
}

/** @param {Kind} kind */
function whyNoLines(kind) {
  if (kind === "unknown") return "It is not known what code this is.";
  if (kind === "kernel") return "They need the kernel's debug information.";
  if (["program", "library", "inlined"].includes(kind))
    return "Compile it with -g, or install its debug information.";
  return "Its runtime gave none.";
}

/**
 * @param {View} view
 * @param {number} selected
 */
export function sourceOf(view, selected) {
  const { series, choices } = view;
  /** @param {string} text */
  const note = (text) => element("p", { className: "note" }, text);
  const files = linesOf(view, selected);
  if (files.length === 0)
    return [note("No source lines. The page has them for the hottest functions only.")];
  if (files.every(([{ path }]) => path === ""))
    return [note(`No source lines. ${whyNoLines(view.profile.functions[selected].kind)}`)];
  const largest = files
    .flatMap(([, costs]) => [...costs.values()])
    .reduce((most, [, , total]) => Math.max(most, total), 0);
  const notes = [];
  if (choices.range !== null || choices.threads !== null)
    notes.push(note("The costs of lines are those of the whole recording."));
  if (files.some(([{ lines }]) => lines === null))
    notes.push(
      note("The text stayed where the page was made. --embed-source puts it in the page."),
    );
  return [
    ...notes,
    ...files.map(([source, costs]) => tableOf(source, costs, series.weight, largest)),
  ];
}
