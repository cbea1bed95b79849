// The rows of the table of functions, in their order.
import { columnsOf } from "page/columns.js";
/** @import { Column } from "page/columns.js" */
/** @import { View } from "page/view.js" */

/**
 * @typedef {object} Ranking
 * @property {Column[]} columns
 * @property {Column} sorted
 * @property {boolean} isDescending
 * @property {number[]} ids Of functions.
 * @property {number} firstNoise Changes that are within noise come last, from here on. Or -1.
 */

/**
 * @param {View} view
 * @returns {Ranking}
 */
export function rank(view) {
  const { profile, choices, after, before, found } = view;
  const columns = columnsOf(view);
  /** @param {string} wanted */
  const named = (wanted) => columns.find(({ name }) => name === wanted);
  const sorted = named(choices.sort) ?? named("self") ?? columns[0];
  const isDescending = sorted.className.startsWith("number") !== choices.isReversed;
  const sign = isDescending ? -1 : 1;
  const { total } = after.weight;
  const rows = [...profile.functions.keys()]
    .filter((id) => (after.has(id) || before?.has(id)) && (found.matches?.[id] ?? true))
    .map((id) => ({ id, key: sorted.key(id), noise: Number(sorted.isNoise?.(id) ?? false) }))
    .sort(
      (left, right) =>
        left.noise - right.noise ||
        (left.key < right.key
          ? -sign
          : left.key > right.key
            ? sign
            : total[right.id] - total[left.id]),
    );
  const firstNoise = rows.findIndex(({ noise }) => noise);
  return { columns, sorted, isDescending, ids: rows.map(({ id }) => id), firstNoise };
}
