// What the reader has chosen to see, and what follows from it.
import { areEqual, firstChoices, ROWS, SAMPLES } from "page/choices.js";
import { Sums } from "page/costs.js";
import { memo } from "page/memo.js";
import { STATES } from "page/names.js";
import { rank } from "page/ranking.js";
import { findFunctions } from "page/search.js";
import { filterStacks } from "page/stack_filters.js";
import { threadKey, tracksOf } from "page/threads.js";
import { isWaker } from "page/waits.js";
import { hasWindows } from "page/windows.js";
import { carryZoom, graphOf, otherZoom } from "page/zoom.js";
/** @import { Choices, Keys } from "page/choices.js" */
/** @import { Profile } from "page/data.js" */

export class View {
  /** @type {{keys: Keys, listener: () => void}[]} */
  #listeners = [];

  /** What the latest choice was a part of, such as a drag. @type {unknown} */
  gesture = null;

  /**
   * @param {Profile} profile
   * @param {Choices["theme"]} theme
   */
  constructor(profile, theme) {
    this.profile = profile;
    this.hasInlined = profile.isInlined.includes(1);
    this.isComparison = profile.recordings.length > 1;
    this.hasOverview = profile.overviews.length > 0;
    this.hasTimes = profile.recordings[0].slotCount > 0 && !this.hasOverview;
    /** Whether it is a selection from a store, with hosts and windows for threads and moments. */
    this.hasWindows = hasWindows(profile.recordings[0]);
    this.hasTimeOrder = this.hasTimes && !this.hasWindows;
    /** The series that can be chosen. */
    this.offered = [...profile.series.keys()].filter(
      (index) => !this.isComparison || profile.series[index].baseline !== null,
    );
    const withWaits = profile.series.filter(({ hasWaits }) => hasWaits);
    /** The states that can be shown alone. */
    this.offeredStates = STATES.filter((state) =>
      withWaits.some(({ states }) => states.includes(state)),
    );
    /** @type {Choices} */
    this.choices = { ...firstChoices(this.offered[0]), theme };
  }

  #stacks = this.#derive(["inlined", "filters"], () => filterStacks(this.profile, this.choices));
  #after = this.#derive(SAMPLES, () => new Sums(this.stacks, this.series, this.choices));
  #before = this.#derive(
    SAMPLES,
    () => this.baseline && new Sums(this.stacks, this.baseline, this.choices),
  );
  #found = this.#derive(["search"], () => findFunctions(this.profile, this.choices.search));
  #ranking = this.#derive(ROWS, () => rank(this));
  #graph = memo(
    () => [this.after, this.choices.graph, this.choices.root, otherZoom(this.choices)],
    () => graphOf(this),
  );

  get series() {
    return this.profile.series[this.choices.series];
  }

  get baseline() {
    return this.series.baseline === null ? null : this.profile.series[this.series.baseline];
  }

  get recording() {
    return this.profile.recordings[this.series.recording];
  }

  get stacks() {
    return this.#stacks();
  }

  /** The sums of the selection, which in a comparison are those of the later recording. */
  get after() {
    return this.#after();
  }

  get before() {
    return this.#before();
  }

  /** Whichever of the two gives the graph its widths. */
  get shown() {
    return (this.choices.showsBefore && this.before) || this.after;
  }

  get found() {
    return this.#found();
  }

  get ranking() {
    return this.#ranking();
  }

  /** The box at the top of the graph. */
  get graph() {
    return this.#graph();
  }

  /** The function that was chosen while it has samples or is a waker, or else the first of the table. */
  get selected() {
    const { selected } = this.choices;
    return selected !== null && (this.hasSamples(selected) || isWaker(this, selected))
      ? selected
      : (this.ranking.ids.at(0) ?? null);
  }

  /** @param {number} id Of a function. */
  hasSamples(id) {
    return this.after.has(id) || Boolean(this.before?.has(id));
  }

  /**
   * Calls the listener now, and after each change to one of the keys.
   * @param {Keys} keys
   * @param {() => void} listener
   */
  watch(keys, listener) {
    this.#listeners.push({ keys, listener });
    listener();
  }

  /**
   * @param {Partial<Choices>} changes
   * @param {unknown} gesture Choices in a row that have the same are one step of the history.
   */
  choose(changes, gesture = null) {
    const [old, oldStacks] = [this.choices, this.stacks];
    this.#apply(changes);
    if (this.stacks !== oldStacks && !changes.down) this.#apply(carryZoom(this, oldStacks));
    if (this.choices.graph === "time") this.#keepToOneThread(changes.graph === "time");
    this.gesture = gesture;
    const now = this.choices;
    for (const { keys, listener } of this.#listeners) {
      if (keys.some((key) => old[key] !== now[key])) listener();
    }
  }

  /**
   * A value that is equal to the old one does not replace it, so what follows from it is kept.
   * @param {Partial<Choices>} changes
   */
  #apply(changes) {
    const news = Object.entries(changes).filter(
      ([key, value]) => !areEqual(value, this.choices[/** @type {keyof Choices} */ (key)]),
    );
    this.choices = { ...this.choices, ...Object.fromEntries(news) };
  }

  /** @param {boolean} wantsTimeOrder If so it takes the heaviest thread, and if not it ends. */
  #keepToOneThread(wantsTimeOrder) {
    const threads = tracksOf(this.series, this.choices).map(({ thread }) => thread);
    if (threads.every(({ tid }) => tid === threads[0].tid)) return;
    this.#apply(wantsTimeOrder ? { threads: threadKey(threads[0]) } : { graph: "down" });
  }

  /**
   * @template Value
   * @param {Keys} keys
   * @param {() => Value} workOut
   */
  #derive(keys, workOut) {
    return memo(() => keys.map((key) => this.choices[key]), workOut);
  }
}
