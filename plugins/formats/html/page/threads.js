// The sets of threads that can be selected. Each has a key, which is the same for every event.
import { hasWindows, hostLabel } from "page/windows.js";
/** @import { Choices } from "page/choices.js" */
/** @import { Profile, Series, Thread } from "page/data.js" */

/** A thread while it had one name. @param {Thread} thread */
export function threadKey({ tid, name }) {
  return `thread:${tid}:${name}`;
}

/** A process's threads of one name. @param {Thread} thread */
export function poolKey({ pid, name }) {
  return `pool:${pid}:${name}`;
}

/** @param {Thread} thread */
export function processKey({ pid }) {
  return `process:${pid}`;
}

/** The processes of one name. @param {Thread} thread */
export function programKey({ process }) {
  return `program:${process}`;
}

/**
 * @param {string | null} key
 * @param {Thread} thread
 */
export function isAmong(key, thread) {
  return (
    key === null || [threadKey, poolKey, processKey, programKey].some((of) => of(thread) === key)
  );
}

/**
 * @param {Series} series
 * @param {Pick<Choices, "threads" | "state">} selection
 */
export function tracksOf({ tracks }, { threads, state }) {
  return tracks.filter(
    (track) => (state === "all" || state === track.state) && isAmong(threads, track.thread),
  );
}

/**
 * What the set is called, and the options that give `report` the same samples, if any do.
 * Null if the profile has no such set. In a store it has labels instead.
 * @param {Profile} profile
 * @param {string} key
 * @returns {{label: string, options: string, labels?: Record<string, string>} | null}
 */
export function describeThreads({ series, recordings }, key) {
  const all = series.flatMap(({ tracks }) => tracks).map(({ thread }) => thread);
  const members = all.filter((thread) => isAmong(key, thread));
  if (members.length === 0) return null;
  const [{ name, tid, pid, process }] = members;
  if (hasWindows(recordings[0])) {
    const host = hostLabel(members[0]);
    return key.startsWith("thread:")
      ? { label: `${name} on ${host}`, options: "", labels: { host: process, process: name } }
      : { label: host, options: "", labels: { host: process } };
  }
  const byName = ` --comms '${name.replaceAll("'", "'\\''")}'`;
  if (key.startsWith("thread:")) {
    const isRenamed = all.some((other) => other.tid === tid && other.name !== name);
    return { label: `${name} ${tid}`, options: `--tid ${tid}${isRenamed ? byName : ""}` };
  }
  if (key.startsWith("pool:"))
    return { label: `All of ${name} in ${pid}`, options: `--pid ${pid}${byName}` };
  if (key.startsWith("process:"))
    return { label: `Process ${process} ${pid}`, options: `--pid ${pid}` };
  return { label: `All of ${process}`, options: "" };
}
