// Puts together the page for a model of probabilities.
import { get } from "./api.js";
import { byId } from "./dom.js";
import { startFindings } from "./findings.js";
import { Graph } from "./graph.js";
import { startKeys } from "./keys.js";
import { counted } from "./numbers.js";
import { startPanels } from "./panels/tabs.js";
import { startQuestion } from "./question.js";
import { startSearch } from "./search.js";
import { Store } from "./store.js";
import { startWorlds } from "./worlds.js";

export async function start(model) {
  const store = new Store(model);
  const layout = await get("layout");
  const arcs = layout.arcs.length ? ` · ${counted(layout.arcs.length, "arc")}` : "";
  byId("summary").textContent = `${model.kind} · ${counted(model.nodes.length, model.kind === "joint" ? "variable" : "node")}${arcs}`;
  startFindings(store);
  startQuestion(store);
  startMode(store);
  startPanels(store);
  if (model.kind === "joint") startWorlds(store);
  const graph = new Graph(store, layout);
  startSearch(store, graph);
  startKeys(store, graph);
  await store.restore();
  graph.open();
}

function startMode(store) {
  byId("mode").hidden = !["network", "influence diagram"].includes(store.model.kind);
  for (const [id, how] of [["observe", "see"], ["intervene", "do"]]) {
    byId(id).addEventListener("click", () => store.set({ how }));
    store.on("view", () => byId(id).setAttribute("aria-pressed", store.how === how));
  }
  store.on("view", () => (document.body.dataset.how = store.how));
}
