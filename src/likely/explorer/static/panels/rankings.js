// What to observe next, and which of the model's numbers matter.
import { post } from "../api.js";
import { h } from "../dom.js";
import { number, percent } from "../numbers.js";
import { grid, link, meter, note, policyNote } from "./parts.js";

const NEGLIGIBLE = 1e-12;
let preferred = "";

/** The question or something about the selected node, with a menu to choose among them. */
function target(store, ofNode) {
  const node = store.nodes.get(store.selected);
  const choices = [...new Set([store.question, ...(node?.states.length ? ofNode(node) : [])])].filter(Boolean);
  const question = choices.includes(preferred) ? preferred : choices[0];
  const onchange = (event) => {
    preferred = event.target.value;
    store.set({});
  };
  const options = choices.map((text) => h("option", { value: text, selected: text === question ? "" : null }, text));
  const menu = question
    ? h("label", { class: "target" }, "about", h("select", { id: "target", onchange }, options))
    : note("Ask a question, or click a node's name, to say what it is about.");
  return { question, menu };
}

async function ranking(store, title, path, ofNode, show) {
  const { question, menu } = target(store, ofNode);
  const content =
    question &&
    (await post(path, { ...store.request, question })
      .then((found) => [policyNote(found), show(found)])
      .catch((error) => h("p", { class: "error" }, error.message)));
  return [h("h2", {}, title), menu, content];
}

export const nextObservation = (store) =>
  ranking(store, "The best next observation", "next-observations", (node) => [node.spelling], (found) => {
    const useful = found.rows.filter((row) => row.bits > NEGLIGIBLE);
    if (!useful.length) return note("Nothing that is still open would tell more about it.");
    const rows = useful.map((row) => [link(store, row.variable), meter(row.share), percent(row.share), number(row.bits, 3)]);
    return [
      note("How much of the remaining uncertainty each observation would remove, on average."),
      grid({ header: ["variable", "", "share", "bits"], rows, numbers: 2 }),
    ];
  });

const eventsOf = (node) => node.state_spellings.map((state) => `${node.spelling} = ${state}`);

export const sensitivity = (store) =>
  ranking(store, "The numbers that matter most", "sensitivity", eventsOf, (found) => {
    const rows = found.rows.filter((row) => row.derivative !== 0);
    if (!rows.length) return note("No number of the network moves this answer.");
    return [
      note(`The answer is ${number(found.probability)}, at the tick. Each bar spans the answers, from 0 to 1, that changing one number can give.`),
      h("ol", { class: "tornado" }, rows.map((row) => influence(store, row, found.probability))),
    ];
  });

function influence(store, { variable, state, given, value, derivative, at_0, at_1 }, now) {
  const ends = [at_0 ?? now, at_1 ?? now];
  const style = { "--from": Math.min(...ends), "--to": Math.max(...ends), "--now": now };
  return h(
    "li",
    {},
    h("span", {}, "P(", link(store, variable), ` = ${state}${given && ` | ${given}`}) = ${number(value, 4)}`),
    h("span", { class: "span", style, title: `${number(ends[0])} at 0, ${number(ends[1])} at 1` }),
    h("span", { class: "slope muted" }, derivative === null ? "" : `slope ${number(derivative, 3)}`),
  );
}
