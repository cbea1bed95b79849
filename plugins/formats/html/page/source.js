// The source lines of a function, with their costs.
import { shareCell } from "page/cells.js";
import { element } from "page/dom.js";
import { baseName } from "page/text.js";
/** @import { Listing } from "page/data.js" */
/** @import { View } from "page/view.js" */

/**
 * @param {Listing} listing
 * @param {number} whole The weight of the whole series.
 * @param {number} largest That of the function's heaviest line.
 */
function tableOf({ path, lines }, whole, largest) {
  const rows = lines.map(([number, self, total, text], index) => {
    const row = element(
      "tr",
      {},
      shareCell(self / whole, largest / whole),
      shareCell(total / whole, largest / whole),
      element("td", { className: "line" }, String(number)),
      element("td", { className: "code" }, text ?? ""),
    );
    row.classList.toggle("hottest", total === largest);
    row.classList.toggle("after-gap", index > 0 && lines[index - 1][0] !== number - 1);
    return row;
  });
  const isMissing = lines.every(([, , , text]) => text === null);
  const headings = element(
    "tr",
    {},
    element("th", { className: "number" }, "Self"),
    element("th", { className: "number" }, "Total"),
    element("th", { className: "line" }, "Line"),
    element("th", { title: path }, isMissing ? `${path} (not found)` : baseName(path)),
  );
  return element(
    "table",
    { className: "source" },
    element("thead", {}, headings),
    element("tbody", {}, ...rows),
  );
}

/**
 * @param {View} view
 * @param {number} selected
 */
export function sourceOf({ series, choices }, selected) {
  /** @param {string} text */
  const note = (text) => element("p", { className: "note" }, text);
  const listings = series.listings.filter((listing) => listing.function === selected);
  if (listings.length === 0) {
    return [
      note(
        "No source lines. The page has them for the hottest functions, if those were compiled with -g.",
      ),
    ];
  }
  const largest = listings
    .flatMap(({ lines }) => lines)
    .reduce((most, [, , total]) => Math.max(most, total), 0);
  const tables = listings.map((listing) => tableOf(listing, series.weight, largest));
  const isNarrowed = choices.range !== null || choices.threads !== null;
  return isNarrowed
    ? [note("The costs of lines are those of the whole recording."), ...tables]
    : tables;
}
