// The box that finds a node by its name or title.
import { combobox, matching } from "./combobox.js";
import { byId } from "./dom.js";

export function startSearch(store, graph) {
  const input = byId("search");
  const reveal = (name) => {
    store.set({ selected: name });
    graph.reveal(name);
  };
  const items = store.model.nodes.map(({ name, title }) => ({
    text: name,
    hint: title === name ? "" : title,
    take() {
      input.value = "";
      reveal(name);
    },
  }));
  const suggest = () => matching(items, input.value.trim(), (item) => `${item.text} ${item.hint}`);
  combobox(input, suggest, (first) => first?.take());
  store.on("reveal", (event) => reveal(event.detail));
}
