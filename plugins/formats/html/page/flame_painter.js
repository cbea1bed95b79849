import { NO_FUNCTION } from "page/call_tree.js";
import { Palette } from "page/palette.js";
import { fitName } from "page/surface.js";
import { shortName } from "page/text.js";
/** @import { Placed } from "page/boxes.js" */
/** @import { Surface } from "page/surface.js" */
/** @import { View } from "page/view.js" */

export const ROW_HEIGHT = 20;
const PADDING = 5;
const NARROWEST_LABELLED = 28;
// Below this change of a share, no box gets the full colour: noise must not look like news.
const SMALLEST_FULL_CHANGE = 0.05;

/**
 * @param {View} view
 * @param {Placed[][]} rows
 * @param {Palette} palette
 * @returns {(placed: Placed) => string}
 */
function colouring(view, rows, palette) {
  if (!view.isComparison) {
    /** @type {string[]} */
    const known = [];
    return ({ box: { function: id } }) =>
      (known[id] ??= palette.ofFunction(view.profile.functions[id]));
  }
  /** @param {Placed} placed */
  const change = ({ box }) => view.change(box.cost);
  const largest = rows
    .flat()
    .reduce((most, each) => Math.max(most, Math.abs(change(each))), SMALLEST_FULL_CHANGE);
  return (placed) => palette.ofChange(change(placed) / largest);
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Surface} surface
 * @param {View} view
 * @param {{rows: Placed[][], focus: Placed}} layout
 * @param {Placed | null} marked The box under the pointer or the keyboard's cursor.
 */
export function paintFlames(context, surface, view, { rows, focus }, marked) {
  const palette = new Palette();
  const colourOf = colouring(view, rows, palette);
  const first = Math.floor(surface.top / ROW_HEIGHT);
  context.translate(0, -Math.round(surface.top));
  for (const placed of rows.slice(first, first + surface.height / ROW_HEIGHT + 2).flat()) {
    const id = placed.box.function;
    const isMuted = id === NO_FUNCTION || (view.matches !== null && !view.matches[id]);
    const [x, y] = [placed.x, placed.depth * ROW_HEIGHT];
    const width = placed.width > 2 ? placed.width - 1 : placed.width;
    context.globalAlpha = placed.depth < focus.depth ? 0.55 : 1;
    context.fillStyle = isMuted ? palette.colour("muted-box") : colourOf(placed);
    if (width > 6) {
      context.beginPath();
      context.roundRect(x, y, width, ROW_HEIGHT - 1, 2);
      context.fill();
    } else {
      context.fillRect(x, y, width, ROW_HEIGHT - 1);
    }
    context.globalAlpha = 1;
    if (placed.narrow) {
      context.fillStyle = palette.colour("muted-box");
      context.fillRect(placed.narrow.x, y + ROW_HEIGHT, placed.narrow.width, ROW_HEIGHT - 1);
    }
    if (placed === marked || (id === view.choices.selected && width > 3)) {
      context.strokeStyle = palette.colour("text");
      context.lineWidth = placed === marked ? 2 : 1;
      const inset = context.lineWidth / 2;
      context.strokeRect(x + inset, y + inset, width - 2 * inset, ROW_HEIGHT - 1 - 2 * inset);
    }
    if (width < NARROWEST_LABELLED) continue;
    const name = id === NO_FUNCTION ? "all" : shortName(view.profile.functions[id].name);
    context.fillStyle = palette.colour(isMuted ? "faint" : "box-text");
    context.fillText(fitName(context, name, width - 2 * PADDING), x + PADDING, y + ROW_HEIGHT / 2);
  }
}
