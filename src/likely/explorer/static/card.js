// One node: its name, and a bar for each state.
import { h } from "./dom.js";
import { kindOf } from "./findings.js";
import { change, number, percent } from "./numbers.js";

const BADGES = { see: "seen", do: "do", chosen: "chosen", policy: "best" };

export class Card {
  constructor(store, node, [left, top, width, height]) {
    Object.assign(this, { store, node });
    this.badge = h("span", { class: "badge" });
    this.head = h(
      "button",
      { class: "head", title: node.title || node.name, onclick: () => store.set({ selected: node.name, tab: store.tab || "node" }) },
      node.name,
    );
    this.rows = node.states.map((state) => this.#row(state));
    this.mean = node.role === "utility" && h("span", { class: "value" });
    const place = { left: `${left}px`, top: `${top}px`, width: `${width}px`, height: `${height}px` };
    this.element = h(
      "div",
      { class: `card ${node.role}`, role: "group", "aria-label": node.name, "data-name": node.name, style: place },
      this.head,
      this.badge,
      this.rows.map((row) => row.button),
      this.mean && h("div", { class: "state" }, h("span", { class: "label" }, "expected"), this.mean),
    );
    this.buttons = [this.head, ...this.rows.map((row) => row.button)];
    for (const button of this.buttons) button.tabIndex = -1;
    this.update();
  }

  #row(state) {
    const [bar, was, delta, value] = ["bar", "was", "delta", "value"].map((name) => h("span", { class: name }));
    const button = h(
      "button",
      { class: "state", "data-state": state, onclick: () => this.store.toggle(this.node.name, state) },
      bar,
      was,
      h("span", { class: "label" }, state),
      delta,
      value,
    );
    return { state, button, bar, was, delta, value };
  }

  update() {
    const { findings, beliefs, before, conflicts, selected } = this.store;
    const { name } = this.node;
    const finding = findings.get(name);
    const kind = finding ? kindOf(this.node, finding) : beliefs?.following.includes(name) ? "policy" : "";
    this.element.dataset.kind = kind;
    this.element.classList.toggle("conflict", conflicts.has(name));
    this.element.classList.toggle("selected", selected === name);
    this.badge.textContent = conflicts.has(name) ? "conflict" : (BADGES[kind] ?? "");
    if (this.mean) this.mean.textContent = beliefs ? number(beliefs.utilities[name]) : "";
    for (const row of this.rows) {
      row.button.setAttribute("aria-pressed", finding?.state === row.state);
      if (!beliefs) continue;
      const p = beliefs.marginals[name][row.state];
      show(row, p, before && !finding ? before.marginals[name][row.state] : p);
    }
  }
}

function show(row, p, old) {
  const moved = change(p - old);
  row.button.title = `${row.state}: ${number(p)}${moved ? `, before ${number(old)}` : ""}`;
  row.bar.style.transform = `scaleX(${p})`;
  row.was.style.left = `${100 * Math.min(p, old)}%`;
  row.was.style.width = `${100 * Math.abs(p - old)}%`;
  row.was.hidden = !moved;
  row.delta.textContent = moved;
  row.value.textContent = percent(p);
}
