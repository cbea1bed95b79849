// What the reader has chosen to see, and the sums that follow from it.
import { Costs } from "page/costs.js";
import { shortName } from "page/text.js";
/** @import { CallTree } from "page/call_tree.js" */
/** @import { Range, Threads } from "page/costs.js" */
/** @import { Profile } from "page/data.js" */

/**
 * @typedef {object} Choices
 * @property {number} series
 * @property {Range | null} range
 * @property {Threads} threads
 * @property {number | null} selected A function.
 * @property {string} search
 * @property {boolean} inlined Whether inlined functions stand apart from their callers.
 * @property {boolean} inverted
 * @property {boolean} widthsBefore In a comparison, whether the baseline gives the widths.
 * @property {boolean} comparesCounts In a comparison, whether counts compare rather than shares.
 * @property {boolean} showsSource Or else callers and callees.
 * @property {"light" | "dark"} theme
 */

/** The choices that change the sums. @type {(keyof Choices)[]} */
export const SAMPLES = ["series", "range", "threads", "inlined", "comparesCounts"];

/**
 * Text is found in any case, in names as they are shown unless it has a "<": "alloc" must not find
 * every template of std::allocator. Between slashes it is a regular expression, on whole names.
 * @param {string} search
 * @returns {(name: string) => boolean}
 */
function matcher(search) {
  if (!/^\/.+\/$/.test(search)) {
    const shown = search.includes("<") ? String : shortName;
    return (name) => shown(name).toLowerCase().includes(search.toLowerCase());
  }
  try {
    const pattern = new RegExp(search.slice(1, -1));
    return (name) => pattern.test(name);
  } catch {
    return () => false; // It is still being typed.
  }
}

export class View {
  /** @type {{keys: (keyof Choices)[], listener: () => void}[]} */
  #listeners = [];
  /** @type {CallTree | undefined} */
  #treeWithInlined;
  /** @type {CallTree | undefined} */
  #treeWithoutInlined;

  /** Which functions the search finds. @type {boolean[] | null} */
  matches = null;

  /** @param {Profile} profile */
  constructor(profile) {
    this.profile = profile;
    this.hasInlined = profile.isInlined.includes(1);
    this.isComparison = profile.recordings.length > 1;
    /** The series that can be chosen. */
    this.offered = [...profile.series.keys()].filter(
      (index) => !this.isComparison || profile.series[index].baseline !== null,
    );
    /** @type {Choices} */
    this.choices = {
      series: this.offered[0],
      range: null,
      threads: null,
      selected: null,
      search: "",
      inlined: true,
      inverted: false,
      widthsBefore: false,
      comparesCounts: false,
      showsSource: false,
      theme: matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light",
    };
    this.sums = this.#sum();
  }

  get tree() {
    const { tree, isInlined } = this.profile;
    if (this.choices.inlined)
      return (this.#treeWithInlined ??= tree.hasTwins() ? tree.merged() : tree);
    return (this.#treeWithoutInlined ??= tree.merged(isInlined));
  }

  get series() {
    return this.profile.series[this.choices.series];
  }

  get recording() {
    return this.profile.recordings[this.series.recording];
  }

  /**
   * In a comparison, how a cost changed, as a part of the whole.
   * @param {(costs: Costs) => number} costIn
   */
  change(costIn) {
    const { weight, before } = this.sums;
    if (!before) return 0;
    const scale = this.choices.comparesCounts ? before : weight;
    return scale.share(costIn(weight)) - before.share(costIn(before));
  }

  /**
   * Calls the listener now, and after each change to one of the keys.
   * @param {(keyof Choices)[]} keys
   * @param {() => void} listener
   */
  watch(keys, listener) {
    this.#listeners.push({ keys, listener });
    listener();
  }

  /** @param {Partial<Choices>} changes */
  choose(changes) {
    const old = this.choices;
    this.choices = { ...old, ...changes };
    /** @param {keyof Choices} key */
    const isChanged = (key) => String(old[key]) !== String(this.choices[key]);
    if (SAMPLES.some(isChanged)) this.sums = this.#sum();
    if (isChanged("search")) this.matches = this.#find();
    for (const { keys, listener } of this.#listeners) {
      if (keys.some(isChanged)) listener();
    }
  }

  #sum() {
    const { profile, series, choices } = this;
    const code = { tree: this.tree, functions: profile.functions };
    const baseline = series.baseline === null ? null : profile.series[series.baseline];
    return {
      weight: new Costs(code, series, "weight", choices),
      samples: new Costs(code, series, "samples", choices),
      before: baseline && new Costs(code, baseline, "weight", choices),
    };
  }

  #find() {
    if (this.choices.search === "") return null;
    const matches = matcher(this.choices.search);
    const { functions, files } = this.profile;
    return functions.map(
      ({ name, file }) => matches(name) || files[file].name === this.choices.search,
    );
  }
}
