import { duration } from "page/figures.js";
import { momentText } from "page/windows.js";
/** @import { Recording } from "page/data.js" */
/** @import { Range } from "page/choices.js" */
/** @import { Span } from "page/flame_layout.js" */
/** @import { Palette } from "page/palette.js" */

export const AXIS_HEIGHT = 20;
const LEAST_SPACING = 80;
const [MINUTE, HOUR, DAY] = [60, 3600, 86400];
const CLOCK_STEPS = [
  ...[1, MINUTE].flatMap((unit) => [1, 2, 5, 10, 15, 30].map((count) => count * unit)),
  ...[1, 2, 3, 6, 12].map((count) => count * HOUR),
];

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

/**
 * Marks times of day and dates, in UTC.
 * @param {CanvasRenderingContext2D} context
 * @param {Palette} palette
 * @param {Span} span
 * @param {Recording} recording
 */
export function paintClock(context, palette, [left, width], { start, slotWidth, slotCount }) {
  context.fillStyle = palette.colour("panel");
  context.fillRect(0, 0, left + width, AXIS_HEIGHT);
  const [from, to] = [start / 1e6, (start + slotCount * slotWidth) / 1e6];
  const shortest = Math.max(((to - from) * LEAST_SPACING) / width, slotWidth / 1e6);
  const step = CLOCK_STEPS.find((each) => each >= shortest) ?? DAY * Math.ceil(shortest / DAY);
  context.fillStyle = palette.colour("faint");
  for (let time = Math.ceil(from / step) * step; time < to; time += step) {
    const x = Math.round(left + ((time - from) / (to - from)) * width);
    const [first, end] = time % DAY === 0 ? [5, 10] : [11, step < MINUTE ? 19 : 16];
    context.fillRect(x, 4, 1, AXIS_HEIGHT - 8);
    context.fillText(momentText(1e6 * time).slice(first, end), x + 5, AXIS_HEIGHT / 2);
  }
}
