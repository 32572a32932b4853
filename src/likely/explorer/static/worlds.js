// A joint's worlds, as a cross table with the asked event marked.
import { newestOnly, post } from "./api.js";
import { byId, fill, h } from "./dom.js";
import { counted, number } from "./numbers.js";

const MOST_COLUMNS = 12;

export function startWorlds(store) {
  const section = byId("worlds");
  section.hidden = false;
  const refresh = newestOnly(async (isNewest) => {
    const { request, question } = store;
    const content = await post("worlds", { ...request, question: question || null })
      .then((found) => [found, question])
      .catch(async () => [await post("worlds", request), ""]) // The side panel says what is wrong.
      .then(([found, asked]) => [heading(found, asked), crossTable(store.model.nodes, found)])
      .catch((error) => h("p", { class: "error" }, error.message));
    if (isNewest()) fill(section, content);
  });
  store.on("beliefs view", () => refresh());
}

function heading({ worlds, total_worlds: total, probability }, question) {
  const shown = worlds.length < total ? `The ${worlds.length} likeliest of ` : "";
  const event =
    probability === null
      ? h("span", { class: "muted" }, "Ask about an event to see where it holds.")
      : h("span", { class: "key" }, `P(${question}) = `, h("strong", { id: "event" }, number(probability)));
  return h("div", { class: "heading" }, h("h2", {}, shown + counted(total, "world")), event);
}

/** The last variables go across, as far as they fit. */
function crossTable(nodes, { worlds, total_worlds: total }) {
  let [down, width] = [nodes.length, 1];
  while (worlds.length === total && down > Math.max(nodes.length >> 1, 1)) {
    if (width * nodes[down - 1].states.length > MOST_COLUMNS) break;
    width *= nodes[--down].states.length;
  }
  const rows = Array.from({ length: worlds.length / width }, (_, at) => worlds.slice(at * width, (at + 1) * width));
  const across = nodes.slice(down).map((node, at) =>
    h("tr", {}, h("th", { class: "name across", colspan: down }, node.name), rows[0].map((w) => h("th", {}, w.states[down + at]))),
  );
  const names = nodes.slice(0, down).map((node) => h("th", { class: "name" }, node.name));
  const most = Math.max(...worlds.map((world) => world.probability));
  return h(
    "table",
    {},
    h("thead", {}, across, h("tr", {}, names, !across.length && h("th", {}, "probability"))),
    h("tbody", {}, rows.map((row) =>
      h("tr", {}, row[0].states.slice(0, down).map((state) => h("th", {}, state)), row.map((w) => cell(w, most))),
    )),
  );
}

function cell({ holds, probability, states }, most) {
  const kind = `world ${holds ? "holds" : ""} ${probability ? "" : "impossible"}`;
  const title = `${states.join(", ")}: ${probability}${holds ? ", in the event" : ""}`;
  return h("td", { class: kind, title, style: { "--share": probability / most } }, number(probability, 4));
}
