// A list of suggestions under a text box.
import { fill, h } from "./dom.js";

const MOST = 12;

/** `suggest()` gives items with `text`, `hint` and `take()`. Enter without one calls `submit`. */
export function combobox(input, suggest, submit) {
  const list = h("ul", { id: `${input.id}-options`, class: "options", role: "listbox", hidden: "" });
  let items = [];
  let active = -1;

  function show(newItems, newActive = -1) {
    [items, active] = [newItems.slice(0, MOST), newActive];
    fill(list, items.map(option));
    list.hidden = !items.length;
    input.setAttribute("aria-expanded", !list.hidden);
    input.setAttribute("aria-activedescendant", active < 0 ? "" : `${list.id}-${active}`);
  }

  function option(item, at) {
    const onmousedown = (event) => {
      event.preventDefault();
      take(item);
    };
    const attributes = { id: `${list.id}-${at}`, role: "option", "aria-selected": at === active, onmousedown };
    return h("li", attributes, h("span", {}, item.text), h("small", {}, item.hint));
  }

  function take(item) {
    show([]);
    item.take();
  }

  input.after(list);
  input.setAttribute("role", "combobox");
  input.setAttribute("aria-controls", list.id);
  input.setAttribute("aria-expanded", false);
  input.addEventListener("input", () => show(suggest()));
  input.addEventListener("blur", () => show([]));
  input.addEventListener("keydown", (event) => {
    const [first] = items;
    if (event.isComposing) return;
    if (event.key === "ArrowDown") show(first ? items : suggest(), first ? (active + 1) % items.length : -1);
    else if (event.key === "ArrowUp") show(items, active < 1 ? items.length - 1 : active - 1);
    else if (event.key === "Escape") first ? show([]) : input.blur();
    else if (event.key === "Tab" && first && !event.shiftKey) take(items[active] ?? first);
    else if (event.key === "Enter") take(items[active] ?? { take: () => submit(first) });
    else return;
    event.preventDefault();
  });
}

/** The items whose text holds what was typed, with those that start with it first. */
export function matching(items, typed, textOf = (item) => item.text) {
  const wanted = typed.toLowerCase();
  const place = (item) => textOf(item).toLowerCase().indexOf(wanted);
  const rank = (item) => (item.text.toLowerCase() === wanted ? 0 : place(item) === 0 ? 1 : 2);
  return items.filter((item) => place(item) >= 0).sort((a, b) => rank(a) - rank(b));
}
