// Controls that each show and set one choice.
import { byId } from "page/dom.js";
/** @import { Choices } from "page/choices.js" */
/** @import { View } from "page/view.js" */

/**
 * @template {keyof Choices} Key
 * @param {View} view
 * @param {string} id Of an element with a button for each value.
 * @param {Key} key
 * @param {Choices[Key][]} values
 */
export function connectSwitch(view, id, key, values) {
  byId(id)
    .querySelectorAll("button")
    .forEach((button, index) => {
      button.addEventListener("click", () => view.choose({ [key]: values[index] }));
      view.watch([key], () =>
        button.setAttribute("aria-pressed", String(view.choices[key] === values[index])),
      );
    });
}

/**
 * @param {View} view
 * @param {string} id
 * @param {"inlined" | "showsInstructions"} key
 */
export function connectCheckbox(view, id, key) {
  const box = /** @type {HTMLInputElement} */ (byId(id));
  box.addEventListener("change", () => view.choose({ [key]: box.checked }));
  view.watch([key], () => (box.checked = view.choices[key]));
}
