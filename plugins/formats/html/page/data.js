// Reads what payload.cpp wrote into the page.
import { CallTree } from "page/call_tree.js";
import { STATES } from "page/names.js";

/**
 * @typedef {keyof typeof import("page/names.js").KIND_NAMES} Kind
 * @typedef {keyof typeof import("page/names.js").STATE_NAMES} State
 * @typedef {{name: string, file: number, kind: Kind}} FunctionInfo
 * @typedef {{name: string, path: string}} FileInfo
 * @typedef {{name: string, tid: number, pid: number, process: string}} Thread
 * @typedef {{title: string, text: string, fix: string, isMinor: boolean}} Note
 * @typedef {[number: number, self: number, total: number]} Line
 * @typedef {[line: number, address: string, self: number]} Instruction
 *
 * @typedef {object} Listing The costs of one function in one file.
 * @property {number} function
 * @property {boolean} withInlined
 * @property {number} source
 * @property {Line[]} lines
 * @property {Instruction[]} instructions The hottest ones.
 *
 * @typedef {object} Text
 * @property {[number: number, text: string][]} lines
 * @property {Record<string, string>} instructions By address.
 *
 * @typedef {object} Source A file that listings are of.
 * @property {string} path Empty for code that has no line.
 * @property {string} problem Why it has no text.
 * @property {Text | null} text Null while it is in the private file.
 *
 * @typedef {object} Recording Its time is cut into slots, of which there are none if it has no times.
 * @property {Record<"path" | "program" | "release" | "architecture" | "cpu" | "store", string>} facts
 * @property {number} start In microseconds.
 * @property {number} slotWidth In microseconds.
 * @property {number} slotCount
 * @property {Note[]} notes
 * @property {[pid: number, name: string][]} processNames
 *
 * @typedef {object} Track The cells of one thread under one name, in one state.
 * @property {Thread} thread
 * @property {State} state
 * @property {number} weight
 * @property {number} begin
 * @property {number} end
 *
 * @typedef {object} Cause Why a thread was blocked, and who ended that.
 * @property {number} reason
 * @property {Thread | null} waker Null for an interrupt.
 * @property {number} wakerNode Its stack. 0 if the waker is not known.
 *
 * @typedef {object} Cells The samples of one stack in one slot, as columns.
 * @property {Int32Array} slot
 * @property {Int32Array} node
 * @property {Float64Array} samples
 * @property {Float64Array} weight
 * @property {Float64Array} cause Of blocked time. Empty if the series has no causes.
 *
 * @typedef {object} Series One event of one recording.
 * @property {number} recording
 * @property {string} event
 * @property {boolean} isTime Whether a weight is in nanoseconds.
 * @property {State[]} states Running, and the others that it has.
 * @property {boolean} hasWaits
 * @property {boolean} lacksCauses Of its blocked time, as a recording of 1.0 and a comparison do.
 * @property {Cause[]} causes
 * @property {number | null} baseline The series that it is compared with.
 * @property {number} weight Of all its samples.
 * @property {number} unit Every weight is a multiple of it.
 * @property {Track[]} tracks The heaviest first.
 * @property {Listing[]} listings
 * @property {Cells} cells
 *
 * @typedef {object} Profile
 * @property {Recording[]} recordings
 * @property {FileInfo[]} files
 * @property {FunctionInfo[]} functions
 * @property {Series[]} series
 * @property {Series[]} overviews None, or for each series a timeline whose cells have no stacks.
 * @property {Source[]} sources
 * @property {string} sourceFile The name of the private file beside the page, if it can have one.
 * @property {number} nodeCount
 * @property {CallTree} tree In it, an inlined call and a real one of a function are two nodes.
 * @property {Uint8Array} isInlined By node.
 */

/** @param {string | null | undefined} base64 Of zlib data. */
export function unpack(base64) {
  const text = atob(base64 ?? "");
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; ++index) bytes[index] = text.charCodeAt(index);
  return new Response(new Response(bytes).body?.pipeThrough(new DecompressionStream("deflate")));
}

/** Numbers in LEB128. */
class NumberReader {
  #bytes;
  #offset = 0;

  /** @param {ArrayBuffer} buffer */
  constructor(buffer) {
    this.#bytes = new Uint8Array(buffer);
  }

  /** @param {number} count */
  column(count) {
    const values = new Float64Array(count);
    const bytes = this.#bytes;
    let offset = this.#offset;
    for (let index = 0; index < count; ++index) {
      let byte = bytes[offset++];
      values[index] = byte & 127;
      for (let scale = 128; byte >= 128; scale *= 128) {
        byte = bytes[offset++];
        values[index] += (byte & 127) * scale;
      }
    }
    this.#offset = offset;
    return values;
  }
}

/**
 * @param {NumberReader} numbers
 * @param {Series} series
 * @returns {Cells}
 */
function readCells(numbers, { tracks, unit, causes }) {
  const count = tracks.at(-1)?.end ?? 0;
  const [slot, node] = [0, 1].map(() => new Int32Array(numbers.column(count)));
  const [samples, weight] = [0, 1].map(() => numbers.column(count));
  for (const { begin, end } of tracks) {
    for (let cell = begin + 1; cell < end; ++cell) {
      if (slot[cell] === 0) node[cell] += node[cell - 1];
      slot[cell] += slot[cell - 1];
    }
  }
  for (let cell = 0; cell < count; ++cell) {
    weight[cell] = (weight[cell] === 0 ? samples[cell] : weight[cell] - 1) * unit;
  }
  return { slot, node, samples, weight, cause: numbers.column(causes.length > 0 ? count : 0) };
}

/**
 * A process whose main thread is not known is called after its heaviest.
 * @param {Profile} profile
 */
function nameProcesses({ recordings, series, overviews }) {
  const names = new Map(recordings.flatMap(({ processNames }) => processNames));
  for (const { thread } of [...series, ...overviews].flatMap(({ tracks }) => tracks)) {
    thread.process = names.get(thread.pid) ?? thread.name;
    names.set(thread.pid, thread.process);
  }
}

/** @returns {Promise<Profile>} */
export async function loadProfile() {
  /** @type {[Profile, ArrayBuffer]} */
  const [profile, buffer] = await Promise.all([
    unpack(document.getElementById("description")?.textContent).json(),
    unpack(document.getElementById("numbers")?.textContent).arrayBuffer(),
  ]);
  const numbers = new NumberReader(buffer);
  const [depths, labels] = [0, 1].map(() => numbers.column(profile.nodeCount));
  profile.tree = new CallTree(
    depths,
    labels.map((label) => label >> 1),
  );
  profile.isInlined = new Uint8Array(labels.map((label) => label & 1));
  for (const series of [...profile.series, ...profile.overviews]) {
    series.cells = readCells(numbers, series);
    const present = new Set(series.tracks.map(({ state }) => state));
    series.states = STATES.filter((state) => state === "running" || present.has(state));
    series.hasWaits = series.states.length > 1;
    series.lacksCauses = present.has("blocked") && series.causes.length === 0;
  }
  nameProcesses(profile);
  return profile;
}
