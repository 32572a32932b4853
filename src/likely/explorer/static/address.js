// The part of the URL after the #, which holds all that a shared view needs.

export const readAddress = () => new URLSearchParams(location.hash.slice(1));

/** With `step`, the browser's Back returns to the view before. */
export function writeAddress(pairs, { step = false } = {}) {
  const text = new URLSearchParams(pairs).toString();
  if (text === location.hash.slice(1)) return;
  history[step ? "pushState" : "replaceState"](null, "", text ? `#${text}` : location.pathname);
}
