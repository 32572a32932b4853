// The answer to the question, and its working.
import { post } from "../api.js";
import { byId, h } from "../dom.js";
import { counted, fromLog, number } from "../numbers.js";
import { cutShort, grid, meter, note, policyNote } from "./parts.js";

const KEYS = [
  ["Q", "Ask a question"],
  ["/", "Find a node"],
  ["↑ ↓ ← →", "Move among nodes and states"],
  ["Enter", "Set or clear a finding"],
  ["I", "Observe or intervene"],
  ["+ − 0", "Zoom in, out, to fit"],
];

export async function answer(store) {
  if (!store.question) return welcome(store);
  const { question, request, findings } = store;
  const found = await post("query", { ...request, question, working: true });
  const given = findings.size ? `with the ${counted(findings.size, "finding")} above` : "with no findings";
  return [
    h("div", { class: "result" }, h("h2", {}, `P(${question})`), found.table ? distribution(found.table) : chance(found), note(given)),
    policyNote(found),
    found.working?.map((step, at) => [h("h3", {}, `${at + 1}. ${step.title}`), step.blocks.map(block)]),
    found.no_working && note(`The working is left out. ${found.no_working}`),
  ];
}

function welcome(store) {
  const example = byId("question").placeholder;
  return [
    h("h2", {}, "Ask a question"),
    note("Join states with and, or and not, and put conditions after a bar. The answer follows the findings, and shows its working."),
    h("button", { id: "example", class: "example", onclick: () => store.set({ question: example, tab: "answer" }) }, `P(${example})`),
    h("h3", {}, "Reading the bars"),
    note("After each change, a line under each bar spans its move, and ▲ or ▼ gives that in percentage points. Click a node's name for its details."),
    h("h3", {}, "Keys"),
    grid({ header: [], rows: KEYS.map(([keys, action]) => [keys.split(" ").map((key) => h("kbd", {}, key)), action]) }),
  ];
}

function chance({ probability, log_probability: log }) {
  const text = probability && probability < 1e-300 ? fromLog(log) : number(probability);
  return [h("output", { id: "answer", class: "big" }, text), meter(probability)];
}

function distribution(table) {
  const rows = table.rows.map(({ states, values: [p] }) => [...states, meter(p), number(p)]);
  return [grid({ header: [...table.variables, "", "probability"], rows, numbers: 1 }), cutShort(table)];
}

function block(part) {
  if (typeof part === "string") return h("p", {}, part);
  if (part.rows) return grid({ ...part, below: part.header.indexOf("product", part.header.length - 2) });
  // A line breaks between the terms of a formula, sooner than within one.
  const terms = (text) => h("span", {}, text.split(/ (?=P\()/).map((term) => [h("span", { class: "factor" }, term), " "]));
  const side = (each) =>
    typeof each === "string" ? terms(each) : h("span", { class: "ratio" }, h("span", {}, each.top), h("span", {}, each.bottom));
  const [first, ...rest] = part.sides.map(side);
  return h("div", { class: "equation" }, first, rest.map((each) => h("div", {}, h("span", {}, part.relation), each)));
}
