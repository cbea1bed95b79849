// The panel on the selected function.
import { openAsRoot } from "page/actions.js";
import { callsOf } from "page/calls.js";
import { nameOf } from "page/cells.js";
import { comparerOf, textsOf } from "page/change.js";
import { SELECTED } from "page/choices.js";
import { connectCheckbox, connectSwitch } from "page/controls.js";
import { byId } from "page/dom.js";
import { percent } from "page/figures.js";
import { showMenu } from "page/menu.js";
import { KIND_NAMES } from "page/names.js";
import { loadPrivateSource } from "page/private_source.js";
import { listingOf, sourceOf } from "page/source.js";
/** @import { View } from "page/view.js" */

/**
 * @param {View} view
 * @param {number} selected
 * @param {"self" | "total"} part
 */
function figureOf(view, selected, part) {
  const { weight } = view.after;
  const change = comparerOf(view)?.((costs) => costs[part][selected]);
  if (!change) return `${percent(weight.share(weight[part][selected]))} ${part}`;
  const [before, after] = textsOf(view, change);
  return `${before} → ${after} ${part}`;
}

/**
 * @param {View} view
 * @param {number} selected
 */
function showSummary(view, selected) {
  const info = view.profile.functions[selected];
  const file = view.profile.files[info.file];
  byId("selected-name").replaceChildren(nameOf(info));
  byId("selected-figures").textContent =
    `${figureOf(view, selected, "self")} · ${figureOf(view, selected, "total")}`;
  Object.assign(byId("selected-place"), {
    textContent: `${KIND_NAMES[info.kind]} · ${file.name}`,
    title: file.path,
  });
}

/** @param {Node[]} content */
function fill(...content) {
  const body = byId("details");
  // Following a caller by keyboard removes the row that has the focus.
  if (body.contains(document.activeElement)) body.focus();
  body.replaceChildren(...content);
  body.scrollTo(0, 0);
  const hottest = body.querySelector(".hottest")?.getBoundingClientRect();
  if (hottest)
    body.scrollTop = hottest.top - body.getBoundingClientRect().top - body.clientHeight / 3;
}

/** @param {View} view */
export function connectDetails(view) {
  connectSwitch(view, "detail-switch", "showsSource", [false, true]);
  connectCheckbox(view, "instructions", "showsInstructions");
  byId("as-root").addEventListener("click", () => openAsRoot(view, view.selected));
  byId("show-menu").addEventListener(
    "click",
    (event) => view.selected !== null && showMenu(view, view.selected, event),
  );

  let hasLookedForText = false;
  const show = () => {
    const { selected, choices } = view;
    byId("selected").hidden = selected === null;
    if (selected === null) return fill();
    showSummary(view, selected);
    const files = choices.showsSource ? listingOf(view, selected).files : [];
    byId("instructions-label").hidden = !files.some(
      ({ source, instructions }) => source.text && instructions.size > 0,
    );
    if (hasLookedForText || files.every(({ source }) => source.text))
      return fill(...(choices.showsSource ? sourceOf : callsOf)(view, selected));
    fill();
    loadPrivateSource(view.profile).then(() => {
      hasLookedForText = true;
      show();
    });
  };
  view.watch([...SELECTED, "showsSource", "showsInstructions", "showsBefore"], show);
}
