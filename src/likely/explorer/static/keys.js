// The keyboard.
import { byId } from "./dom.js";

const DIRECTIONS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

export function startKeys(store, graph) {
  const { camera } = graph;
  const shortcuts = {
    q: () => byId("question").focus(),
    "/": () => byId("search").focus(),
    i: () => byId("mode").hidden || store.set({ how: store.how === "do" ? "see" : "do" }),
    "+": () => camera.zoom(1.3),
    "=": () => camera.zoom(1.3),
    "-": () => camera.zoom(1 / 1.3),
    0: () => camera.fit(),
  };
  addEventListener("keydown", (event) => {
    const isTyping = event.target.matches("input, select");
    if (isTyping || event.ctrlKey || event.metaKey || event.altKey || !shortcuts[event.key]) return;
    event.preventDefault();
    shortcuts[event.key]();
  });
  byId("cards").addEventListener("keydown", (event) => {
    const { name } = event.target.closest(".card").dataset;
    const direction = DIRECTIONS[event.key];
    if (event.key === "Delete" || event.key === "Backspace") store.remove(name);
    if (!direction || event.altKey || event.metaKey) return;
    event.preventDefault();
    if (event.shiftKey) camera.pan(-120 * direction[0], -120 * direction[1]);
    else step(graph, graph.positionOf(name), event.target, direction);
  });
}

/** Up and down go through a node's states, and then on to the next node. */
function step(graph, at, button, [dx, dy]) {
  const { buttons } = graph.cards.get(at);
  const row = buttons.indexOf(button) + dy;
  if (dy && buttons[row]) return graph.focus(at, row);
  const next = graph.neighbour(at, dx, dy);
  if (next >= 0) graph.focus(next, dy < 0 ? -1 : 0);
}
