// Pieces that several panels use.
import { h } from "../dom.js";
import { followingText } from "../findings.js";
import { number } from "../numbers.js";

export const note = (...text) => h("p", { class: "muted" }, text);

export const policyNote = ({ following }) =>
  following.length > 0 && h("p", { class: "chip policy" }, followingText(following));

export const link = (store, name) =>
  h("button", { class: "link", onclick: () => store.dispatchEvent(new CustomEvent("reveal", { detail: name })) }, name);

export const meter = (share) => h("span", { class: "meter", style: { "--share": share } });

/** The last `numbers` columns are set to the right, and the `marked` rows stand out. */
export function grid({ header, rows, numbers = 0, marked = [] }) {
  const cells = (tag, row) => row.map((cell, at) => h(tag, { class: at >= row.length - numbers ? "number" : null }, cell));
  return h(
    "div",
    { class: "grid" },
    h(
      "table",
      {},
      header.length > 0 && h("thead", {}, h("tr", {}, cells("th", header))),
      h("tbody", {}, rows.map((row, at) => h("tr", { class: marked.includes(at) ? "marked" : null }, cells("td", row)))),
    ),
  );
}

export const cutShort = ({ rows, total_rows: total }) =>
  rows.length < total && note(`The first ${rows.length} of ${total.toLocaleString("en")} rows.`);

export function table(found, marked = []) {
  const rows = found.rows.map(({ states, values }) => [...states, ...values.map((value) => number(value))]);
  const header = [...found.variables, ...found.columns];
  return [grid({ header, rows, numbers: found.columns.length, marked }), cutShort(found)];
}
