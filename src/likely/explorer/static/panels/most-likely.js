// The most likely explanation.
import { post } from "../api.js";
import { h } from "../dom.js";
import { fromLog, percent } from "../numbers.js";
import { grid, link, note, policyNote } from "./parts.js";

export async function mostLikely(store) {
  const { beliefs, request } = store;
  const found = await post("most-likely", request);
  const rows = store.model.nodes
    .filter(({ name }) => Object.hasOwn(found.assignment, name))
    .map(({ name }) => [name, found.assignment[name]])
    .map(([name, state]) => [link(store, name), state, beliefs ? percent(beliefs.marginals[name][state]) : ""]);
  return [
    h(
      "div",
      { class: "result" },
      h("h2", {}, "The most likely explanation"),
      h("output", { id: "likeliest", class: "big" }, fromLog(found.log_probability)),
      note("is the probability of all these states together, given the findings"),
    ),
    policyNote(found),
    grid({ header: ["variable", "state", "on its own"], rows, numbers: 1 }),
  ];
}
