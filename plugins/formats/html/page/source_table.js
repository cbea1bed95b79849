// The lines of one file with their costs, each over its hot instructions.
import { barCell, element } from "page/dom.js";
import { baseName } from "page/names.js";
/** @import { Source } from "page/data.js" */
/** @import { ListedFile } from "page/source.js" */

/**
 * @typedef {object} Style
 * @property {(cost: number) => string} show
 * @property {number} largest The cost of the function's heaviest line.
 * @property {string} side In a comparison, which recording it is of.
 * @property {boolean} hasInstructions
 */

const CONTEXT_LINES = 4;

/**
 * The costly lines, and those around them that there is text for.
 * @param {number[]} costly
 * @param {Map<number, string>} texts
 */
function numbersToShow(costly, texts) {
  const numbers = new Set(costly);
  for (const number of costly) {
    for (let near = number - CONTEXT_LINES; near <= number + CONTEXT_LINES; ++near) {
      if (texts.has(near)) numbers.add(near);
    }
  }
  return [...numbers].sort((left, right) => left - right);
}

/**
 * Where room is short the folder is cut, and what is wrong with the file stays.
 * @param {Source} source
 * @param {string} side
 */
function headingOf({ path, problem }, side) {
  const name = baseName(path);
  const parts =
    path === ""
      ? [element("span", {}, "Code without a line")]
      : [
          element("span", { className: "scope" }, problem && path.slice(0, -name.length)),
          element("span", { className: "file-name" }, name),
          element("span", { className: "problem" }, problem && ` ${problem}`),
        ];
  if (side) parts.push(element("span", {}, ` · ${side}`));
  return element("div", { className: "scoped", title: path }, ...parts);
}

/**
 * @param {number} cost
 * @param {Style} style
 */
function costCell(cost, { show, largest }) {
  return barCell(cost > 0 ? show(cost) : "", cost / largest || 0);
}

/**
 * @param {ListedFile} file
 * @param {number} number Of a line.
 * @param {Style} style
 */
function instructionRows({ source: { text }, instructions }, number, style) {
  if (!text || !style.hasInstructions) return [];
  return [...instructions]
    .filter(([, { line }]) => line === number)
    .sort(([left], [right]) => left.length - right.length || (left < right ? -1 : 1))
    .map(([address, { self }]) => {
      const code = [
        element("span", { className: "address" }, `${address}  `),
        text.instructions[address],
      ];
      const cells = [
        costCell(self, style),
        element("td"),
        element("td"),
        element("td", { className: "code" }, ...code),
      ];
      return element("tr", { className: "instruction" }, ...cells);
    });
}

/**
 * @param {ListedFile} file
 * @param {Style} style
 */
export function sourceTable(file, style) {
  const texts = new Map(file.source.text?.lines);
  const rows = numbersToShow([...file.lines.keys()], texts).flatMap((number, index, numbers) => {
    const { self, total } = file.lines.get(number) ?? { self: 0, total: 0 };
    const row = element(
      "tr",
      {},
      costCell(self, style),
      costCell(total, style),
      element("td", { className: "line" }, number > 0 ? String(number) : ""),
      element("td", { className: "code" }, texts.get(number) ?? ""),
    );
    row.classList.toggle("hottest", total === style.largest);
    row.classList.toggle("after-gap", index > 0 && numbers[index - 1] !== number - 1);
    return [row, ...instructionRows(file, number, style)];
  });
  const headings = element(
    "tr",
    {},
    element("th", { className: "number" }, "Self"),
    element("th", { className: "number" }, "Total"),
    element("th", { className: "line" }, "Line"),
    element("th", {}, headingOf(file.source, style.side)),
  );
  return element(
    "table",
    { className: "source" },
    element("thead", {}, headings),
    element("tbody", {}, ...rows),
  );
}
