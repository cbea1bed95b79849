// Keeps the view in the address, so that it can be reloaded and sent, and Back undoes a step.
import { Address } from "page/address.js";
/** @import { View } from "page/view.js" */

// Browsers refuse to change an address as often as a drag would.
const GESTURE_DELAY = 120;

/**
 * Gives the view the choices of the address, now and whenever that changes.
 * @param {View} view
 */
export function connectHistory(view) {
  const address = new Address(view);
  let [fragment, timer, isRestoring] = ["", 0, false];
  /** The one that made the current entry. @type {unknown} */
  let gesture = null;

  /** @param {"pushState" | "replaceState"} how */
  const write = (how) => {
    clearTimeout(timer);
    timer = 0;
    history[how](null, "", Object.assign(new URL(location.href), { hash: fragment }));
  };
  const restore = () => {
    clearTimeout(timer);
    [timer, gesture, isRestoring] = [0, null, true];
    view.choose(address.read(location.hash.slice(1)));
    [fragment, isRestoring] = [address.write(view.choices), false];
  };

  restore();
  addEventListener("popstate", restore);
  view.watch(address.keys, () => {
    const next = isRestoring ? fragment : address.write(view.choices);
    if (next === fragment) return;
    const goesOn = gesture !== null && gesture === view.gesture;
    if (!goesOn && timer !== 0) write("replaceState");
    [fragment, gesture] = [next, view.gesture];
    if (goesOn) timer ||= setTimeout(() => write("replaceState"), GESTURE_DELAY);
    else write("pushState");
  });
}
