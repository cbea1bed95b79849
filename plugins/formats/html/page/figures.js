// Numbers for people.

/** @param {number} share */
export function percent(share) {
  return share > 0 && share < 0.00005 ? "<0.01%" : `${(100 * share).toFixed(2)}%`;
}

const grouped = new Intl.NumberFormat("en-US");

/** @param {number} number */
export function whole(number) {
  return grouped.format(number);
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
  return `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** @param {number} nanoseconds */
export function duration(nanoseconds, digits = 3) {
  const step = Math.max(0, Math.min(3, Math.floor(Math.log10(nanoseconds) / 3)));
  const value = nanoseconds / 1000 ** step;
  const rounded = value >= 10 ** digits ? Math.round(value) : Number(value.toPrecision(digits));
  return nanoseconds === 0 ? "0" : `${rounded} ${["ns", "µs", "ms", "s"][step]}`;
}

const compact = new Intl.NumberFormat("en-US", {
  notation: "compact",
  maximumSignificantDigits: 3,
});

/**
 * @param {number} weight
 * @param {{isTime: boolean}} series
 */
export function amount(weight, { isTime }) {
  return isTime ? duration(weight) : weight < 1e5 ? whole(weight) : compact.format(weight);
}

/**
 * Two values and their difference. That is taken after rounding, so the three agree as shown.
 * @param {number[]} values
 * @param {number} decimals
 * @param {(value: number) => string} show
 */
function subtracted(values, decimals, show) {
  const scale = 10 ** decimals;
  const [before, after] = values.map((value) => Math.round(value * scale));
  const sign = after > before ? "+" : after < before ? "−" : "";
  return [show(before / scale), show(after / scale), sign + show(Math.abs(after - before) / scale)];
}

/**
 * @param {number} before
 * @param {number} after
 */
export function sharesCompared(before, after) {
  return subtracted([100 * before, 100 * after], 2, (value) => `${value.toFixed(2)}%`);
}

/** From what size on a unit is used, its own size, and its name. @type {[number, number, string][]} */
const TIME_UNITS = [
  [1e10, 1e9, " s"],
  [1e6, 1e6, " ms"],
  [1e3, 1e3, " µs"],
  [0, 1, " ns"],
];

/** @type {typeof TIME_UNITS} */
const COUNT_UNITS = [
  [1e13, 1e12, "T"],
  [1e10, 1e9, "B"],
  [1e6, 1e6, "M"],
  [0, 1, ""],
];

/**
 * In one unit, with at least three digits of the larger.
 * @param {number} before
 * @param {number} after
 * @param {{isTime: boolean}} series
 */
export function amountsCompared(before, after, { isTime }) {
  const larger = Math.max(before, after, 1);
  const units = isTime ? TIME_UNITS : COUNT_UNITS;
  const [, size, unit] = units[units.findIndex(([least]) => larger >= least)];
  const decimals = Math.max(0, 2 - Math.floor(Math.log10(larger / size)));
  return subtracted([before / size, after / size], decimals, (value) =>
    value === 0 ? "0" : whole(value) + unit,
  );
}
