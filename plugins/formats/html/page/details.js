// The panel on the selected function.
import { callsOf } from "page/calls.js";
import { byId, swatch, twoWaySwitch } from "page/dom.js";
import { loadPrivateSource } from "page/private_source.js";
import { linesOf, sourceOf } from "page/source.js";
import { KIND_NAMES, percent, shortName } from "page/text.js";
import { SAMPLES } from "page/view.js";
/** @import { View } from "page/view.js" */

/**
 * @param {View} view
 * @param {number} selected
 */
function showSummary({ profile, sums: { weight } }, selected) {
  const { name, kind, file } = profile.functions[selected];
  const title = byId("selected-name");
  title.replaceChildren(swatch(kind), shortName(name));
  title.title = name;
  byId("selected-facts").textContent = [
    `${percent(weight.share(weight.self[selected]))} self`,
    `${percent(weight.share(weight.total[selected]))} total`,
    KIND_NAMES[kind],
    profile.files[file].name,
  ].join(" · ");
}

/** @param {View} view */
export function connectDetails(view) {
  const body = byId("details");
  const setSwitch = twoWaySwitch("detail-switch", (showsSource) => view.choose({ showsSource }));
  let hasLookedForText = false;
  const show = () => {
    const { selected, showsSource } = view.choices;
    setSwitch(showsSource);
    if (selected === null) return;
    showSummary(view, selected);
    if (showsSource && !hasLookedForText && linesOf(view, selected).some(([{ lines }]) => !lines)) {
      body.replaceChildren();
      loadPrivateSource(view.profile).then(() => {
        hasLookedForText = true;
        show();
      });
      return;
    }
    // Following a caller by keyboard removes the row that has the focus.
    if (body.contains(document.activeElement)) body.focus();
    body.replaceChildren(...(showsSource ? sourceOf : callsOf)(view, selected));
    body.scrollTop = 0;
    const hottest = body.querySelector(".hottest")?.getBoundingClientRect();
    if (hottest)
      body.scrollTop = hottest.top - body.getBoundingClientRect().top - body.clientHeight / 2;
  };
  view.watch([...SAMPLES, "selected", "showsSource"], show);
}
