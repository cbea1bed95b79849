/**
 * Works a value out when it is first wanted, and again only if one of its inputs is another.
 * @template Value
 * @param {() => unknown[]} inputsOf
 * @param {() => Value} workOut
 * @returns {() => Value}
 */
export function memo(inputsOf, workOut) {
  /** @type {{inputs: unknown[], value: Value} | undefined} */
  let known;
  return () => {
    const inputs = inputsOf();
    if (!known?.inputs.every((input, index) => input === inputs[index]))
      known = { inputs, value: workOut() };
    return known.value;
  };
}

/**
 * Works a value out once for each object, and keeps it as long as that lives.
 * @template {object} Key
 * @template Value
 * @param {(key: Key) => Value} workOut
 * @returns {(key: Key) => Value}
 */
export function memoFor(workOut) {
  const known = new WeakMap();
  return (key) => {
    if (!known.has(key)) known.set(key, workOut(key));
    return known.get(key);
  };
}
