// The colours of the style sheet, for canvases.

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
   * The stripes that stand for blocked time.
   * @param {CanvasRenderingContext2D} context
   * @param {string} name Of the colour between them. Theirs is that and "-stripe".
   */
  hatching(context, name = "blocked") {
    if (!this.#patterns.has(name)) {
      const size = 6;
      const tile = Object.assign(document.createElement("canvas"), { width: size, height: size });
      const pen = tile.getContext("2d");
      for (let pixel = 0; pen && pixel < size * size; ++pixel) {
        const [x, y] = [pixel % size, Math.floor(pixel / size)];
        pen.fillStyle = this.colour((x + y) % size < 2 ? `${name}-stripe` : name);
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
