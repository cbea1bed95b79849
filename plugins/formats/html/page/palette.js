// The colours of the style sheet, for canvases.

const TILE = 6;

/** For the pixels of a tile. @type {Record<"runnable" | "blocked", (x: number, y: number) => boolean>} */
const IS_MARKED = {
  runnable: (x, y) => x % 3 === 0 && y % 3 === 0,
  blocked: (x, y) => (x + y) % TILE < 2,
};

export class Palette {
  #style = getComputedStyle(document.documentElement);
  /** @type {Map<string, string>} */
  #colours = new Map();
  /** @type {Map<string, CanvasPattern | null>} */
  #patterns = new Map();

  /** @param {string} name Of a custom property. */
  colour(name) {
    const colour = this.#colours.get(name) ?? this.#style.getPropertyValue(`--${name}`).trim();
    this.#colours.set(name, colour);
    return colour;
  }

  /**
   * The colour of a function's kind, in a shade that its name picks, so that neighbours differ.
   * @param {{name: string, kind: string}} info
   */
  ofFunction({ name, kind }) {
    let hash = name.length;
    for (let index = 0; index < Math.min(name.length, 64); ++index) {
      hash = (hash * 31 + name.charCodeAt(index)) % 1009;
    }
    return this.#mix(kind, `${kind}-shade`, hash / 1009);
  }

  /**
   * The stripes of blocked time, or the dots of runnable time.
   * @param {CanvasRenderingContext2D} context
   * @param {keyof typeof IS_MARKED} state
   * @param {"box" | "lane"} place
   */
  ofWait(context, state, place) {
    const name = `${state}-${place}`;
    if (!this.#patterns.has(name)) {
      const tile = Object.assign(document.createElement("canvas"), { width: TILE, height: TILE });
      const pen = tile.getContext("2d");
      for (let pixel = 0; pen && pixel < TILE * TILE; ++pixel) {
        const [x, y] = [pixel % TILE, Math.floor(pixel / TILE)];
        pen.fillStyle = this.colour(IS_MARKED[state](x, y) ? `${name}-mark` : name);
        pen.fillRect(x, y, 1, 1);
      }
      this.#patterns.set(name, context.createPattern(tile, "repeat"));
    }
    return this.#patterns.get(name) ?? this.colour(name);
  }

  /** @param {number} strength From -1, for what shrank most, to 1. */
  ofChange(strength) {
    return this.#mix("unchanged", strength > 0 ? "grew" : "shrank", Math.abs(strength) ** 0.7);
  }

  /**
   * @param {string} from The name of a colour that is written #rrggbb.
   * @param {string} to
   * @param {number} part
   */
  #mix(from, to, part) {
    const channels = [1, 3, 5].map((start) => {
      const [low, high] = [from, to].map((name) =>
        parseInt(this.colour(name).slice(start, start + 2), 16),
      );
      return Math.round(low + (high - low) * part);
    });
    return `rgb(${channels.join(" ")})`;
  }
}
