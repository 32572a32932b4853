// What the page shows. Findings change only once the server has answered for them.
import { readAddress, writeAddress } from "./address.js";
import { post } from "./api.js";
import { clearProblem, showProblem } from "./problem.js";

/** Findings map a variable's name to its `state`, and `how` it came by that: "see" or "do". */
export function requestFor(findings) {
  const those = (how) =>
    Object.fromEntries([...findings].filter(([, f]) => f.how === how).map(([name, f]) => [name, f.state]));
  return { evidence: those("see"), do: those("do") };
}

/** Its events are "beliefs" for new findings or conflicts, and "view" for all else. */
export class Store extends EventTarget {
  findings = new Map();
  beliefs = null;
  before = null;
  conflicts = new Set();
  how = "see";
  question = "";
  selected = "";
  tab = "";
  #queue = Promise.resolve();

  constructor(model) {
    super();
    this.model = model;
    this.nodes = new Map(model.nodes.map((node) => [node.name, node]));
    addEventListener("popstate", () => this.restore());
  }

  on(events, listener) {
    for (const event of events.split(" ")) this.addEventListener(event, listener);
  }

  get request() {
    return requestFor(this.findings);
  }

  set(changes) {
    Object.assign(this, changes);
    this.#record(false);
    this.dispatchEvent(new Event("view"));
  }

  /** Sets a finding, or clears it if the click says the same again. */
  toggle(name, state) {
    const how = this.nodes.get(name).role === "decision" ? "see" : this.how;
    return this.#change((findings) => {
      const old = findings.get(name);
      if (old?.state === state && old.how === how) findings.delete(name);
      else findings.set(name, { state, how });
    });
  }

  remove = (name) => this.#change((findings) => findings.delete(name));

  clear = () => this.#change((findings) => findings.clear());

  /** Shows what the URL says. */
  async restore() {
    const address = readAddress();
    const node = address.get("node");
    this.question = address.get("q") ?? "";
    this.tab = address.get("tab") ?? "";
    this.selected = this.nodes.has(node) ? node : "";
    await this.#change((findings) => {
      findings.clear();
      for (const [key, state] of address) {
        const [, how, name] = key.match(/^(see|do)\.(.*)$/s) ?? [];
        if (how) findings.set(name, this.#finding(name, state, how));
      }
    }, false);
    this.dispatchEvent(new Event("view"));
  }

  #finding(name, state, how) {
    if (this.nodes.get(name)?.states.includes(state)) return { state, how };
    throw new Error(`The link has the finding ${name} = ${state}, which this model lacks.`);
  }

  /** Changes wait their turn, so that fast clicks each build on the one before. */
  #change(edit, step = true) {
    this.#queue = this.#queue.then(async () => {
      document.body.setAttribute("aria-busy", true);
      await this.#attempt(edit, step);
      this.dispatchEvent(new Event("beliefs"));
      document.body.setAttribute("aria-busy", false);
    });
    return this.#queue;
  }

  async #attempt(edit, step) {
    const findings = new Map(this.findings);
    try {
      edit(findings);
      const beliefs = await post("marginals", requestFor(findings));
      Object.assign(this, { findings, beliefs, before: this.beliefs, conflicts: new Set() });
      clearProblem();
    } catch (error) {
      this.conflicts = this.#variablesIn(error.findings ?? [], findings);
      this.beliefs ??= await post("marginals", {}).catch(() => null);
      // A model that cannot be answered without findings may be with them, so there they add up.
      if (!this.beliefs) this.findings = findings;
      showProblem(error, this.beliefs ? "The view is as it was." : "");
      if (this.beliefs && !step) return;
    }
    this.#record(step);
  }

  #variablesIn(texts, findings) {
    const spelt = (node, { state }) => `${node.spelling} = ${node.state_spellings[node.states.indexOf(state)]}`;
    return new Set([...findings.keys()].filter((name) => texts.includes(spelt(this.nodes.get(name), findings.get(name)))));
  }

  #record(step) {
    const findings = [...this.findings].map(([name, { state, how }]) => [`${how}.${name}`, state]);
    const view = Object.entries({ q: this.question, node: this.selected, tab: this.tab });
    writeAddress([...findings, ...view.filter(([, value]) => value)], { step });
  }
}
