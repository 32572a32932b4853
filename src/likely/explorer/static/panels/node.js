// The selected node: its distribution, its neighbours and its table.
import { get } from "../api.js";
import { h } from "../dom.js";
import { number } from "../numbers.js";
import { grid, link, meter, note, table } from "./parts.js";

export async function node(store) {
  const chosen = store.nodes.get(store.selected);
  if (!chosen) return [h("h2", {}, "No node is selected"), note("Click a node's name to see its table.")];
  const { name, title, description, parents, role } = chosen;
  const children = store.model.nodes.filter((each) => each.parents.includes(name)).map((each) => each.name);
  const links = (label, names) =>
    names.length > 0 && h("p", { class: "links" }, h("span", { class: "muted" }, label), names.map((n) => link(store, n)));
  return [
    h("h2", {}, name),
    [title !== name && title, description].filter(Boolean).map((text) => h("p", {}, text)),
    links(role === "decision" ? "Knows" : "Parents", parents),
    links("Children", children),
    role !== "utility" && store.beliefs && [h("h3", {}, "Given the findings"), posterior(store, chosen)],
    role !== "decision" && /^network|diagram/.test(store.model.kind) && (await ownTable(store, chosen)),
  ];
}

function posterior({ beliefs }, { name, states }) {
  const chances = beliefs.marginals[name];
  return grid({ header: [], rows: states.map((state) => [state, meter(chances[state]), number(chances[state])]), numbers: 1 });
}

/** The rows that fit the findings are marked. */
async function ownTable({ findings }, { name, parents, role }) {
  const found = await get("table", { node: name });
  const known = found.variables.map((parent) => findings.get(parent)?.state);
  const fits = ({ states }) => states.every((state, at) => (known[at] ?? state) === state);
  const marked = known.some((state) => state !== undefined) ? found.rows.flatMap((row, at) => (fits(row) ? [at] : [])) : [];
  const heading = role === "utility" ? "Values" : parents.length ? "Conditional table" : "Prior";
  return [h("h3", {}, heading), table(found, marked)];
}
