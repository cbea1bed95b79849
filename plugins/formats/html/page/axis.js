import { duration } from "page/figures.js";
/** @import { Range } from "page/choices.js" */
/** @import { Span } from "page/flame_layout.js" */
/** @import { Palette } from "page/palette.js" */

export const AXIS_HEIGHT = 20;
const LEAST_SPACING = 80;

/**
 * Marks round times along the top of a canvas.
 * @param {CanvasRenderingContext2D} context
 * @param {Palette} palette
 * @param {Span} span
 * @param {Range} range
 * @param {number} slotWidth In microseconds.
 */
export function paintAxis(context, palette, [left, width], range, slotWidth) {
  context.fillStyle = palette.colour("panel");
  context.fillRect(0, 0, left + width, AXIS_HEIGHT);
  const [from, to] = range.map((slot) => slot * slotWidth);
  const shortest = ((to - from) * LEAST_SPACING) / width;
  const power = 10 ** Math.floor(Math.log10(shortest));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= shortest) ?? 10);
  const digits = Math.max(4, Math.ceil(Math.log10(to / step)) + 1);
  context.fillStyle = palette.colour("faint");
  for (let time = Math.ceil(from / step) * step; time < to - 0.7 * shortest; time += step) {
    const x = Math.round(left + ((time - from) / (to - from)) * width);
    context.fillRect(x, 4, 1, AXIS_HEIGHT - 8);
    context.fillText(duration(1000 * time, digits), x + 5, AXIS_HEIGHT / 2);
  }
}
