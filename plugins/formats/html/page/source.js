// The Source tab: which lines a function has, or why it has none.
import { element } from "page/dom.js";
import { amount, percent } from "page/figures.js";
import { sourceTable } from "page/source_table.js";
/** @import { Kind, Series, Source } from "page/data.js" */
/** @import { View } from "page/view.js" */

/**
 * @typedef {object} ListedFile The costs of one function in one source file.
 * @property {Source} source
 * @property {Map<number, {self: number, total: number}>} lines
 * @property {Map<string, {line: number, self: number}>} instructions By address.
 */

/**
 * In a comparison, a function's copies each bring some.
 * @param {View} view
 * @param {Series} series
 * @param {number} selected
 */
function filesOf({ profile, choices }, { listings }, selected) {
  const withInlined = choices.inlined || listings.every((listing) => listing.withInlined);
  /** @type {Map<Source, ListedFile>} */
  const files = new Map();
  for (const listing of listings) {
    if (listing.function !== selected || listing.withInlined !== withInlined) continue;
    const source = profile.sources[listing.source];
    const file = files.get(source) ?? { source, lines: new Map(), instructions: new Map() };
    files.set(source, file);
    for (const [number, self, total] of listing.lines) {
      const old = file.lines.get(number) ?? { self: 0, total: 0 };
      file.lines.set(number, { self: old.self + self, total: old.total + total });
    }
    for (const [line, address, self] of listing.instructions)
      file.instructions.set(address, {
        line,
        self: self + (file.instructions.get(address)?.self ?? 0),
      });
  }
  return [...files.values()].sort(
    (left, right) => Number(!left.source.path) - Number(!right.source.path),
  );
}

/**
 * In a comparison it is of the recording that is shown, or else of the one that has the function.
 * @param {View} view
 * @param {number} selected
 */
export function listingOf(view, selected) {
  const { shown, before, after } = view;
  const sums = shown.has(selected) || !before ? shown : shown === after ? before : after;
  return { sums, files: filesOf(view, sums.series, selected) };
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
  const { choices, isComparison } = view;
  const { sums, files } = listingOf(view, selected);
  const [side, other] = sums === view.after ? ["After", "Before"] : ["Before", "After"];
  /** @type {HTMLElement[]} */
  const notes = [];
  /** @param {string} text */
  const note = (text) => notes.push(element("p", { className: "note" }, text));

  if (sums !== view.shown) note(`It has no samples in ${other}. This is ${side}.`);
  if (files.length === 0)
    note("No source lines. The page has them for the hottest functions only.");
  else if (files.every(({ source }) => source.path === ""))
    note(`No source lines. ${whyNoLines(view.profile.functions[selected].kind)}`);
  if (files.every(({ source }) => source.path === "")) return notes;

  if (choices.range || choices.threads || choices.state !== "all" || choices.filters.length > 0)
    note("The costs of lines are those of the whole recording.");
  if (files.some(({ source }) => !source.text))
    note("The text stayed where the page was made. --embed-source puts it in the page.");
  const { series } = sums;
  const style = {
    /** @param {number} cost */
    show: (cost) =>
      isComparison && choices.comparesCounts ? amount(cost, series) : percent(cost / series.weight),
    largest: files
      .flatMap(({ lines }) => [...lines.values()])
      .reduce((most, { total }) => Math.max(most, total), 0),
    side: isComparison ? side : "",
    hasInstructions: choices.showsInstructions,
  };
  return [...notes, ...files.map((file) => sourceTable(file, style))];
}
