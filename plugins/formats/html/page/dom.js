// Elements are made here, from text nodes alone, so no name is ever parsed as markup.

/** @param {string} id */
export function byId(id) {
  const found = document.getElementById(id);
  if (!found) throw new Error(`the page has no element '${id}'`);
  return found;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 */
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/**
 * The properties of a row that a click or Enter follows.
 * @param {() => void} follow
 * @returns {Partial<HTMLTableRowElement>}
 */
export function leadingTo(follow) {
  return {
    tabIndex: 0,
    onclick: follow,
    onkeydown: ({ key }) => void (key === "Enter" && follow()),
  };
}

/** @param {string} kind */
export function swatch(kind) {
  return element("i", { className: `swatch ${kind}` });
}

/**
 * A cell of a table, with a bar behind its text.
 * @param {string} text
 * @param {number} length From 0 to 1.
 */
export function barCell(text, length, className = "") {
  const cell = element("td", { className: `number bar ${className}` }, text);
  cell.style.setProperty("--length", String(Math.min(1, length)));
  return cell;
}

/**
 * Moves a floating element next to a point, and keeps it in the window.
 * @param {HTMLElement} floating
 * @param {number} x
 * @param {number} y
 * @param {number} gap
 */
export function placeBeside(floating, x, y, gap) {
  const { offsetWidth, offsetHeight } = floating;
  const left = Math.max(0, Math.min(x + gap, innerWidth - offsetWidth - 14));
  const top = y + gap + offsetHeight < innerHeight ? y + gap : Math.max(0, y - gap - offsetHeight);
  floating.style.translate = `${Math.round(left)}px ${Math.round(top)}px`;
}

/**
 * Runs the action that a key names. Keys with Ctrl, Alt or Meta are left to the browser.
 * @param {HTMLElement} target
 * @param {Record<string, (event: KeyboardEvent) => boolean | void>} actions False passes the key on.
 */
export function onKeys(target, actions) {
  target.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.altKey || event.metaKey || !Object.hasOwn(actions, event.key))
      return;
    if (actions[event.key](event) === false) return;
    event.preventDefault();
    event.stopPropagation();
  });
}
