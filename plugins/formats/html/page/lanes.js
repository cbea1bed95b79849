// The rows of the timeline: programs, their processes, pools of threads and threads, by cost.
import { whole } from "page/figures.js";
import { poolKey, processKey, programKey, threadKey, tracksOf } from "page/threads.js";
import { hostLabel } from "page/windows.js";
/** @import { Choices } from "page/choices.js" */
/** @import { Thread, Track } from "page/data.js" */
/** @import { View } from "page/view.js" */

/**
 * @typedef {object} Lane
 * @property {string | null} key What a click on it selects.
 * @property {string} label
 * @property {string} note
 * @property {Track[]} tracks
 * @property {number} weight
 * @property {Lane[]} children
 *
 * @typedef {{lane: Lane, depth: number, isOpen: boolean}} Row
 * @typedef {Pick<Lane, "key" | "label" | "note">} Title
 */

// With more processes than this, or threads in one, those of a name are a group.
const MOST_UNGROUPED = 8;
// With more threads than this, groups start closed.
const MOST_OPEN = 12;

/**
 * @param {Track[]} tracks
 * @param {"pid" | "tid"} id
 */
export function countOf(tracks, id) {
  return new Set(tracks.map(({ thread }) => thread[id])).size;
}

/**
 * @param {Title} title
 * @param {Track[]} tracks
 * @param {Lane[]} children
 * @returns {Lane}
 */
function laneOf(title, tracks, children = []) {
  return {
    ...title,
    tracks,
    children,
    weight: tracks.reduce((sum, { weight }) => sum + weight, 0),
  };
}

/**
 * A lane for each key, the heaviest first.
 * @param {Track[]} tracks
 * @param {(thread: Thread) => string} keyOf
 * @param {(key: string, thread: Thread, group: Track[]) => Lane} make
 */
function lanesBy(tracks, keyOf, make) {
  /** @type {Map<string, Track[]>} */
  const groups = new Map();
  for (const track of tracks) {
    const key = keyOf(track.thread);
    if (!groups.get(key)?.push(track)) groups.set(key, [track]);
  }
  return [...groups]
    .map(([key, group]) => make(key, group[0].thread, group))
    .sort((left, right) => right.weight - left.weight);
}

/**
 * A lane over others. With one thread it is that thread's, and a lone group in it is dissolved.
 * @param {Title} title
 * @param {Track[]} tracks
 * @param {Lane[]} children
 */
function parentOf(title, tracks, children) {
  if (children.length !== 1) return laneOf(title, tracks, children);
  return children[0].children.length === 0
    ? children[0]
    : laneOf(title, tracks, children[0].children);
}

/**
 * A build has thousands of short processes, and a server thousands of threads, that say little alone.
 * @param {Track[]} tracks
 * @param {"pid" | "tid"} id
 * @param {(group: Track[]) => Lane[]} membersOf
 */
function groupedByName(tracks, id, membersOf) {
  if (countOf(tracks, id) <= MOST_UNGROUPED) return membersOf(tracks);
  return lanesBy(tracks, id === "pid" ? programKey : poolKey, (key, { name, process }, group) => {
    const members = membersOf(group);
    const title = { key, label: id === "pid" ? process : name, note: `× ${whole(members.length)}` };
    return members.length === 1 ? members[0] : laneOf(title, group, members);
  });
}

/** @param {Track[]} tracks */
function threadLanes(tracks) {
  return lanesBy(tracks, threadKey, (key, { name, tid }, group) =>
    laneOf({ key, label: name, note: tid < 0 ? "" : String(tid) }, group),
  );
}

/** @param {Track[]} tracks */
function processLanes(tracks) {
  return lanesBy(tracks, processKey, (key, { process, pid }, group) =>
    parentOf(
      { key, label: process, note: `pid ${pid}` },
      group,
      groupedByName(group, "tid", threadLanes),
    ),
  );
}

/** A store's hosts, each over its programs. @param {Track[]} tracks */
function hostLanes(tracks) {
  return lanesBy(tracks, processKey, (key, thread, group) => {
    const programs = threadLanes(group).map((lane) => ({ ...lane, note: "" }));
    const title = { key, label: hostLabel(thread), note: "" };
    return laneOf(title, group, programs.length > 1 ? programs : []);
  });
}

/**
 * The tracks that the filters leave anything of, with those weights. A store's are weighed in the
 * selected time, which brings the host of a spike to the top.
 * @param {View} view
 */
function filteredTracks({ series, choices: { state, range }, stacks: { isDropped }, hasWindows }) {
  const tracks = tracksOf(series, { state, threads: null });
  const [first, end] = (hasWindows && range) || [0, Infinity];
  if (!isDropped && end === Infinity) return tracks;
  const { slot, node, weight } = series.cells;
  return tracks.flatMap((track) => {
    let [kept, inTime] = [0, 0];
    for (let cell = track.begin; cell < track.end; ++cell) {
      if (isDropped?.[node[cell]]) continue;
      kept += weight[cell];
      if (slot[cell] >= first && slot[cell] < end) inTime += weight[cell];
    }
    return kept > 0 ? [{ ...track, weight: inTime }] : [];
  });
}

/**
 * The lane of all the threads, which holds the others.
 * @param {View} view
 */
export function topLane(view) {
  const tracks = filteredTracks(view);
  if (view.hasWindows) {
    const hosts = hostLanes(tracks);
    return hosts.length === 1
      ? { ...hosts[0], key: null }
      : laneOf({ key: null, label: "All", note: "" }, tracks, hosts);
  }
  return parentOf(
    { key: null, label: "All", note: "" },
    tracks,
    groupedByName(tracks, "pid", processLanes),
  );
}

/**
 * The lanes that are in no closed group. A search leaves those that it finds, in their groups.
 * @param {Lane} top
 * @param {Pick<Choices, "laneSearch" | "toggledLanes">} choices
 */
export function rowsOf(top, { laneSearch, toggledLanes }) {
  const wanted = laneSearch.trim().toLowerCase();
  const startsOpen = wanted === "" && countOf(top.tracks, "tid") <= MOST_OPEN;
  /** @type {(lane: Lane, depth: number, isFound: boolean) => Row[]} */
  const visit = (lane, depth, isInFound) => {
    const isFound = isInFound || `${lane.label} ${lane.note}`.toLowerCase().includes(wanted);
    const isToggled = toggledLanes.includes(lane.key ?? "");
    const isOpen = (isFound ? startsOpen : true) !== isToggled;
    const under =
      isOpen || !isFound ? lane.children.flatMap((child) => visit(child, depth + 1, isFound)) : [];
    if (!isFound && under.length === 0) return [];
    return [{ lane, depth, isOpen }, ...(isOpen ? under : [])];
  };
  return [
    { lane: top, depth: 0, isOpen: true },
    ...top.children.flatMap((lane) => visit(lane, 1, false)),
  ];
}
