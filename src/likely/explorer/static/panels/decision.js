// The best decisions.
import { post } from "../api.js";
import { h } from "../dom.js";
import { number } from "../numbers.js";
import { cutShort, grid, note } from "./parts.js";

export async function decision(store) {
  const found = await post("solve", store.request);
  const made = Object.entries(found.made).map(([name, option]) => `${name} = ${option}`);
  return [
    h(
      "div",
      { class: "result" },
      h("h2", {}, "Expected utility"),
      h("output", { id: "utility", class: "big" }, number(found.expected_utility)),
      made.length > 0 && note(`with your choice of ${made.join(", ")}`),
      found.policies.length > 0 && note("if the open decisions follow these policies, knowing the findings"),
    ),
    !found.exact && h("p", { class: "error" }, "This is a local optimum: changing several policies at once might do better."),
    found.policies.map(policy),
  ];
}

function policy(found) {
  const { decision: name, variables, columns, best, affects } = found;
  const rows = found.rows.map(({ states, values }, at) => [
    ...states,
    h("span", { class: "best" }, best[at].join(" or ")),
    ...values.map((value) => number(value, 5)),
  ]);
  return [
    h("h3", {}, name),
    grid({ header: [...variables, "best", ...columns.map((option) => `if ${option}`)], rows, numbers: columns.length }),
    affects.length > 0 && note(`Each option's expected utility from ${affects.join(" + ")}.`),
    cutShort(found),
  ];
}
