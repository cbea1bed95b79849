// The box that searches functions, with the buttons that step through what it finds.
import { BOXES } from "page/choices.js";
import { byId, onKeys } from "page/dom.js";
import { whole } from "page/figures.js";
import { Matches } from "page/matches.js";
/** @import { View } from "page/view.js" */

/**
 * The details follow the best match, and stay with it when the search ends.
 * @param {View} view
 * @param {string} search
 */
export function searchFor(view, search) {
  if (search === view.choices.search) return;
  const selected = search.trim() === "" ? view.selected : null;
  view.choose({ search, selected }, search === "" ? null : "typing");
}

/**
 * Returns what steps through the matches.
 * @param {View} view
 */
export function connectSearch(view) {
  const input = /** @type {HTMLInputElement} */ (byId("search"));
  const matches = new Matches(view);
  const showPlace = () => {
    const { place } = matches;
    byId("stepper").hidden = !view.found.matches || view.ranking.ids.length === 0;
    byId("match-place").textContent = place && `${whole(place.index + 1)} of ${whole(place.count)}`;
  };
  /** @param {1 | -1} offset */
  const step = (offset) => {
    matches.step(offset);
    showPlace();
  };
  input.addEventListener("input", () => searchFor(view, input.value));
  onKeys(input, {
    Enter: ({ shiftKey }) => step(shiftKey ? -1 : 1),
    ArrowDown: () => byId("functions").focus(),
    Escape: () => {
      searchFor(view, "");
      byId("flames").focus();
    },
  });
  byId("previous-match").addEventListener("click", () => step(-1));
  byId("next-match").addEventListener("click", () => step(1));

  view.watch(["search"], () => {
    const { problem } = view.found;
    if (input.value !== view.choices.search) input.value = view.choices.search;
    input.setAttribute("aria-invalid", String(problem !== ""));
    Object.assign(byId("search-problem"), { hidden: problem === "", textContent: problem });
  });
  view.watch([...BOXES, "search"], showPlace);
  return step;
}
