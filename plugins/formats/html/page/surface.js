import { element } from "page/dom.js";

/** A canvas that fills a scrolling element, and draws only the part of its content that is in view. */
export class Surface {
  #canvas = element("canvas");
  #content = element("div", {}, this.#canvas);
  #paint;
  /** Nothing is painted until the observer has told the first size. */
  #isStale = true;

  /**
   * @param {HTMLElement} frame
   * @param {() => void} onResize
   * @param {(context: CanvasRenderingContext2D) => void} paint
   */
  constructor(frame, onResize, paint) {
    this.frame = frame;
    this.#paint = paint;
    frame.append(this.#content);
    frame.addEventListener("scroll", () => this.draw());
    new ResizeObserver(() => {
      this.#isStale = false;
      onResize();
    }).observe(frame);
  }

  get width() {
    return this.frame.clientWidth;
  }

  get height() {
    return this.frame.clientHeight;
  }

  get top() {
    return this.frame.scrollTop;
  }

  /** @param {number} height */
  setContentHeight(height) {
    this.#content.style.height = `${height}px`;
  }

  /**
   * Scrolls no further than it takes to show this part of the content.
   * @param {number} top
   * @param {number} bottom
   */
  reveal(top, bottom) {
    this.frame.scrollTop = Math.min(top, Math.max(this.top, bottom - this.height));
  }

  /**
   * Where the pointer is, from the visible corner.
   * @param {MouseEvent} event
   */
  locate({ clientX, clientY }) {
    const { left, top } = this.frame.getBoundingClientRect();
    return { x: clientX - left, y: clientY - top };
  }

  /** Paints once, however many changes ask for it together. */
  draw() {
    if (!this.#isStale) queueMicrotask(() => this.#repaint());
    this.#isStale = true;
  }

  #repaint() {
    this.#isStale = false;
    const { width, height } = this;
    const canvas = this.#canvas;
    Object.assign(canvas.style, { width: `${width}px`, height: `${height}px` });
    canvas.width = Math.round(width * devicePixelRatio);
    canvas.height = Math.round(height * devicePixelRatio);
    const context = canvas.getContext("2d");
    if (!context || width === 0) return;
    context.scale(devicePixelRatio, devicePixelRatio);
    context.font = `12px ${getComputedStyle(this.frame).fontFamily}`;
    context.textRendering = "optimizeSpeed"; // No ligature turns "->" into an arrow.
    context.textBaseline = "middle";
    this.#paint(context);
  }
}

/**
 * Shortens a name to a width: first by its outer scopes, then from its end.
 * @param {CanvasRenderingContext2D} context
 * @param {string} name
 * @param {number} room
 */
export function fitName(context, name, room) {
  let text = name;
  let width = context.measureText(text).width;
  for (let scope; width > room && (scope = /^(\w+(<[^<>]*>)?::)(?=.)/.exec(text));) {
    text = text.slice(scope[0].length);
    width = context.measureText(text).width;
  }
  if (width <= room) return text;
  let length = Math.floor((text.length * room) / width);
  while (length > 1 && context.measureText(`${text.slice(0, length)}…`).width > room) --length;
  return length > 1 ? `${text.slice(0, length)}…` : "";
}
