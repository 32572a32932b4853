// The side panel. Only the tab that is open asks the server anything.
import { newestOnly } from "../api.js";
import { byId, fill, h } from "../dom.js";
import { answer } from "./answer.js";
import { decision } from "./decision.js";
import { mostLikely } from "./most-likely.js";
import { node } from "./node.js";
import { nextObservation, sensitivity } from "./rankings.js";

function tabsFor({ kind, nodes }) {
  const isNetwork = kind === "network" || kind === "influence diagram";
  const decides = nodes.some((each) => each.role === "utility");
  return [
    decides && { id: "decision", label: "Decision", render: decision },
    { id: "answer", label: "Answer", render: answer },
    { id: "node", label: "Node", render: node },
    { id: "likeliest", label: "Likeliest", render: mostLikely },
    { id: "next", label: "Next", render: nextObservation },
    isNetwork && { id: "sensitivity", label: "Sensitivity", render: sensitivity },
  ].filter(Boolean);
}

export function startPanels(store) {
  const tabs = tabsFor(store.model);
  const panel = byId("panel");
  const current = () => tabs.find((tab) => tab.id === store.tab) ?? tabs.find((tab) => !store.question || tab.id === "answer");
  const refresh = newestOnly(async (isNewest) => {
    const content = await current().render(store).catch((error) => h("p", { class: "error" }, error.message));
    if (!isNewest()) return;
    const focused = panel.contains(document.activeElement) && document.activeElement;
    fill(panel, content);
    if (focused) (byId(focused.id) ?? panel).focus({ preventScroll: true });
    panel.setAttribute("aria-busy", false);
  });
  const buttons = tabs.map(({ id, label }) =>
    h("button", { id: `tab-${id}`, role: "tab", "aria-controls": "panel", onclick: () => store.set({ tab: id }) }, label),
  );
  fill(byId("tabs"), buttons);
  byId("tabs").addEventListener("keydown", (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    const next = step && buttons.at((buttons.indexOf(event.target) + step) % buttons.length);
    next?.focus();
    next?.click();
  });
  store.on("beliefs view", () => {
    tabs.forEach((tab, at) => {
      buttons[at].setAttribute("aria-selected", tab === current());
      buttons[at].tabIndex = tab === current() ? 0 : -1;
    });
    panel.setAttribute("aria-labelledby", `tab-${current().id}`);
    panel.setAttribute("aria-busy", true);
    refresh();
  });
  startFolding(store);
}

function startFolding(store) {
  const show = (isShown) => {
    panelHolder.hidden = !isShown;
    byId("show-panel").setAttribute("aria-expanded", isShown);
  };
  const panelHolder = byId("panel").parentElement;
  byId("show-panel").addEventListener("click", () => show(panelHolder.hidden));
  let asked = "";
  store.on("view", () => {
    if (store.question !== asked) show(true);
    asked = store.question;
  });
}
