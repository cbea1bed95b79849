// The rows of the timeline.
import { threadsNamed } from "page/costs.js";
import { counted, whole } from "page/text.js";
/** @import { Threads } from "page/costs.js" */
/** @import { Series, Track } from "page/data.js" */

/** @typedef {{label: string, note: string, threads: Threads, tracks: Track[]}} Lane */

const MOST_UNGROUPED = 8;

/**
 * @param {Track[]} tracks Of one name.
 * @returns {Lane}
 */
function laneOf(tracks) {
  const { name, tid } = tracks[0].thread;
  return tracks.length === 1
    ? { label: name, note: String(tid), threads: threadsNamed({ name, tid }), tracks }
    : { label: name, note: `× ${whole(tracks.length)}`, threads: threadsNamed({ name }), tracks };
}

/**
 * The tracks of each name, the heaviest name first.
 * @param {Series} series
 */
function groupByName({ tracks, cells }) {
  /** @type {Map<string, {tracks: Track[], weight: number}>} */
  const groups = new Map();
  for (const track of tracks) {
    const group = groups.get(track.thread.name) ?? { tracks: [], weight: 0 };
    groups.set(track.thread.name, group);
    group.tracks.push(track);
    for (let cell = track.begin; cell < track.end; ++cell) group.weight += cells.weight[cell];
  }
  return [...groups.values()]
    .sort((left, right) => right.weight - left.weight)
    .map((group) => group.tracks);
}

/**
 * All threads together, and then each under each of its names. A build has thousands of short ones, which say little
 * alone, so where there are many a lane for each name comes before them.
 * @param {Series} series
 * @returns {Lane[]}
 */
export function lanesOf(series) {
  const { tracks } = series;
  const each = tracks.map((track) => laneOf([track]));
  if (tracks.length === 1) return each;
  const count = new Set(tracks.map(({ thread }) => thread.tid)).size;
  const all = { label: counted(count, "thread"), note: "", threads: null, tracks };
  const names = tracks.length > MOST_UNGROUPED ? groupByName(series).map(laneOf) : [];
  if (names.length < 2) return [all, ...each];
  const shown = new Set(names.map(({ threads }) => threads));
  return [all, ...names, ...each.filter(({ threads }) => !shown.has(threads))];
}
