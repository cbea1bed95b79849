/**
 * Short words for things that have long names. Unlike ids, they mean the same in the page of the
 * next run, so an address still holds after profiling again.
 */
export class StableKeys {
  #namesOf;
  /** @type {{keys: string[], ids: Map<string, number>} | undefined} */
  #known;

  /** @param {() => string[]} namesOf By id. They are not asked for until a key is. */
  constructor(namesOf) {
    this.#namesOf = namesOf;
  }

  /** @param {number} id */
  write(id) {
    return this.#table().keys[id];
  }

  /** @param {string} key */
  read(key) {
    return this.#table().ids.get(key);
  }

  #table() {
    if (this.#known) return this.#known;
    const ids = new Map();
    const keys = this.#namesOf().map((name, id) => {
      let key = digestOf(name);
      while (ids.has(key)) key += "_";
      ids.set(key, id);
      return key;
    });
    return (this.#known = { keys, ids });
  }
}

/** FNV-1a. @param {string} text */
function digestOf(text) {
  let digest = 0x811c9dc5;
  for (let index = 0; index < text.length; ++index)
    digest = Math.imul(digest ^ text.charCodeAt(index), 0x01000193);
  return (digest >>> 0).toString(36);
}
