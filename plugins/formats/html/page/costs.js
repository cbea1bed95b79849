// Sums of samples by stack, by function and by call.
/** @import { CallTree } from "page/call_tree.js" */
/** @import { FunctionInfo, Series, Thread } from "page/data.js" */

/**
 * @typedef {[first: number, end: number]} Range Of slots.
 * @typedef {string | null} Threads What `threadsNamed` gives, or null for all.
 * @typedef {{range: Range | null, threads: Threads}} Selection
 */

/**
 * The threads while they had a name, or one of them.
 * @param {{name: string, tid?: number}} thread
 */
export function threadsNamed({ name, tid }) {
  return `${tid ?? "*"} ${name}`;
}

/**
 * @param {Threads} threads
 * @param {Thread} thread
 */
function isAmong(threads, thread) {
  return [null, threadsNamed(thread), threadsNamed({ name: thread.name })].includes(threads);
}

export class Costs {
  #tree;
  #functionCount;

  /**
   * @param {{tree: CallTree, functions: FunctionInfo[]}} code
   * @param {Series} series
   * @param {"weight" | "samples"} measure
   * @param {Selection} selection
   */
  constructor({ tree, functions }, { tracks, cells }, measure, { range, threads }) {
    this.#tree = tree;
    this.#functionCount = functions.length;

    const [first, last] = range ?? [0, Infinity];
    const [{ slot, node }, values] = [cells, cells[measure]];
    const self = (this.nodeSelf = new Float64Array(tree.size));
    for (const { thread, begin, end } of tracks) {
      if (!isAmong(threads, thread)) continue;
      for (let cell = begin; cell < end && slot[cell] < last; ++cell) {
        if (slot[cell] >= first) self[tree.nodeOf[node[cell]]] += values[cell];
      }
    }

    this.nodeTotal = self.slice();
    this.self = new Float64Array(functions.length);
    for (let each = tree.size - 1; each > 0; --each) {
      this.nodeTotal[tree.parent[each]] += this.nodeTotal[each];
      this.self[tree.function[each]] += self[each];
    }
    this.whole = this.nodeTotal[0];
    this.total = this.#sumOnce((each) => tree.function[each]);
  }

  /** @param {number} cost */
  share(cost) {
    return this.whole > 0 ? cost / this.whole : 0;
  }

  /**
   * What `callee` cost under each function that called it.
   * @param {number} callee
   */
  callers(callee) {
    const { function: functions, parent } = this.#tree;
    return this.#sumOnce((node) => (functions[node] === callee ? functions[parent[node]] : -1));
  }

  /**
   * What each function cost when `caller` called it.
   * @param {number} caller
   */
  callees(caller) {
    const { function: functions, parent } = this.#tree;
    return this.#sumOnce((node) => (functions[parent[node]] === caller ? functions[node] : -1));
  }

  /**
   * The cost of the stacks that have any of the functions.
   * @param {boolean[]} isWanted
   */
  including(isWanted) {
    return this.#sumOnce((node) => (isWanted[this.#tree.function[node]] ? 0 : -1))[0] ?? 0;
  }

  /**
   * Sums the totals of nodes by a key, and counts a sample once even if recursion repeats the key.
   * @param {(node: number) => number} keyOf Negative leaves the node out.
   */
  #sumOnce(keyOf) {
    const sums = new Float64Array(this.#functionCount);
    const countedUpTo = new Int32Array(this.#functionCount);
    for (let node = 1; node < this.#tree.size; ++node) {
      const key = keyOf(node);
      if (key < 0 || node < countedUpTo[key]) continue;
      sums[key] += this.nodeTotal[node];
      countedUpTo[key] = this.#tree.end[node];
    }
    return sums;
  }
}
