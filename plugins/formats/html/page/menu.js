// The menu of a function.
import { ACTIONS, addFilter, FILTERS, openAsRoot } from "page/actions.js";
import { byId, element, onKeys, placeBeside } from "page/dom.js";
import { shortName } from "page/names.js";
/** @import { Filter } from "page/choices.js" */
/** @import { View } from "page/view.js" */

const menu = /** @type {HTMLDialogElement} */ (byId("menu"));

/** @param {number} offset */
function step(offset) {
  const items = [...menu.querySelectorAll("button")];
  const current = items.findIndex((each) => each === document.activeElement);
  items.at((current + offset) % items.length)?.focus();
}

menu.addEventListener("click", () => menu.close());
menu.addEventListener("contextmenu", (event) => {
  event.preventDefault();
  menu.close();
});
menu.addEventListener("keydown", ({ key }) =>
  [...menu.querySelectorAll("kbd")].find((each) => each.textContent === key)?.click(),
);
onKeys(menu, { ArrowUp: () => step(-1), ArrowDown: () => step(1) });

/**
 * @param {string} name
 * @param {string} meaning
 * @param {string} key
 * @param {() => void} onclick
 */
function item(name, meaning, key, onclick) {
  const parts = [element("span", { className: "faint" }, meaning), element("kbd", {}, key)];
  return element("button", { onclick }, element("span", {}, name), ...parts);
}

/**
 * @param {View} view
 * @param {number} id
 * @param {MouseEvent} event The menu opens at the pointer, or without one at the target.
 */
export function showMenu(view, id, event) {
  const { functions, files } = view.profile;
  /** @param {Filter["scope"]} scope */
  const filters = (scope) =>
    ACTIONS.map((action) => {
      const { name, key, [scope]: meaning } = FILTERS[action];
      return item(name, meaning, scope === "file" ? key.toUpperCase() : key, () =>
        addFilter(view, id, action, scope),
      );
    });
  const ofFunction = [
    element("h3", {}, shortName(functions[id].name)),
    item("Callees", "As the root, downwards", "r", () => openAsRoot(view, id, "down")),
    item("Callers", "As the root, upwards", "R", () => openAsRoot(view, id, "up")),
    ...filters("function"),
  ];
  const ofFile = [element("h3", {}, files[functions[id].file].name), ...filters("file")];
  menu.replaceChildren(element("section", {}, ...ofFunction), element("section", {}, ...ofFile));
  event.preventDefault();
  menu.showModal();
  const { left, bottom } = /** @type {Element} */ (event.target).getBoundingClientRect();
  placeBeside(menu, event.clientX || left, event.clientY || bottom, 2);
}
