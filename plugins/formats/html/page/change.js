// How a cost changed between two recordings, and whether sampling alone could explain that.
import { amountsCompared, sharesCompared } from "page/figures.js";
/** @import { Costs, Sums } from "page/costs.js" */
/** @import { View } from "page/view.js" */

/**
 * @typedef {object} Change In weights, or in shares if those are compared.
 * @property {number} before
 * @property {number} after
 * @property {number} size
 * @property {boolean} isNoise
 */

// For 95%, as in `diff --noise`.
const DEVIATIONS = 1.96;

/**
 * @param {Sums} sums
 * @param {(costs: Costs) => number} costIn
 * @param {boolean} isCount
 */
function estimate({ weight, squares }, costIn, isCount) {
  const [cost, own] = [costIn(weight), costIn(squares)];
  if (isCount) return { value: cost, variance: own };
  // Each sample falls in the cost or does not. With equal weights, this is the binomial error.
  const share = weight.share(cost);
  const spread = (1 - share) ** 2 * own + share ** 2 * Math.max(0, squares.whole - own);
  return { value: share, variance: spread / weight.whole ** 2 || 0 };
}

/**
 * Gives the function that compares a cost, or null if the page is no comparison.
 * @param {View} view
 * @returns {((costIn: (costs: Costs) => number) => Change) | null}
 */
export function comparerOf({ before, after, choices }, isCount = choices.comparesCounts) {
  if (!before) return null;
  return (costIn) => {
    const [old, now] = [estimate(before, costIn, isCount), estimate(after, costIn, isCount)];
    const size = now.value - old.value;
    const isNoise = Math.abs(size) <= DEVIATIONS * Math.sqrt(old.variance + now.variance);
    return { before: old.value, after: now.value, size, isNoise };
  };
}

/**
 * Before, after and their difference.
 * @param {View} view
 * @param {Change} change
 */
export function textsOf({ choices, series }, { before, after }, isCount = choices.comparesCounts) {
  return isCount ? amountsCompared(before, after, series) : sharesCompared(before, after);
}

/**
 * The class that gives it its colour.
 * @param {Change} change
 */
export function trendOf({ size, isNoise }) {
  return isNoise ? "unchanged" : size > 0 ? "grew" : "shrank";
}
