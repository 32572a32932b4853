// The page for a fuzzy controller: sliders, the rules that fire, and the outputs.
import { readAddress, writeAddress } from "./address.js";
import { newestOnly, post } from "./api.js";
import { byId, fill, h } from "./dom.js";
import { Memberships } from "./memberships.js";
import { counted, number } from "./numbers.js";
import { clearProblem, showProblem } from "./problem.js";

const MOST_RULES = 60;

export async function start(model) {
  byId("summary").textContent = `${model.kind} · ${counted(model.rules.length, "rule")}`;
  const rules = h("ol", { class: "rules" });
  const outputs = model.outputs.map(outputCard);
  const inputs = model.inputs.map((variable) => inputCard(variable, () => evaluate(), record));
  const readings = () => inputs.map((input) => [input.name, input.read()]);
  const evaluate = newestOnly(async () => {
    try {
      const values = Object.fromEntries(readings());
      const found = await post("evaluate", { inputs: values });
      inputs.forEach((input) => input.show(values[input.name], found));
      outputs.forEach((output) => output.show(found));
      fill(rules, ruleItems(model.rules, found.strengths));
      clearProblem();
    } catch (error) {
      showProblem(error, "The view is as it was.");
    }
  });

  function record() {
    writeAddress(readings());
  }

  function restore() {
    const address = readAddress();
    inputs.forEach((input) => input.write(address.get(input.name)));
    return evaluate();
  }

  const column = (title, content) => h("div", {}, h("h2", { class: "caption" }, title), content);
  fill(
    byId("controller"),
    column("Inputs", inputs.map((input) => input.element)),
    column("Rules", rules),
    column("Outputs", outputs.map((output) => output.element)),
  );
  byId("controller").hidden = false;
  addEventListener("popstate", restore);
  await restore();
}

function inputCard(variable, onInput, onChange) {
  const { name, low, high } = variable;
  const step = 10 ** Math.floor(Math.log10((high - low) / 100));
  const slider = h("input", { type: "range", min: low, max: high, step, "aria-label": name });
  const box = h("input", { type: "number", step: "any", "aria-label": `${name}, exactly` });
  const plot = new Memberships(variable);
  for (const [from, to] of [[slider, box], [box, slider]]) {
    from.addEventListener("input", () => {
      if (from.value === "") return;
      to.value = from.value;
      onInput();
    });
    from.addEventListener("change", () => {
      box.value ||= slider.value;
      onChange();
    });
  }
  return {
    name,
    element: h("div", { class: "variable", "data-name": name }, h("h3", {}, name, box), plot.element, slider, plot.legend),
    read: () => Number(box.value || slider.value),
    write(text) {
      box.value = text;
      slider.value = box.value ||= low / 2 + high / 2;
    },
    show: (value, found) => plot.showInput(value, found.degrees[name]),
  };
}

function outputCard(variable) {
  const { name } = variable;
  const result = h("output", { class: "big" });
  const plot = new Memberships(variable);
  return {
    element: h("div", { class: "variable", "data-name": name }, h("h3", {}, name, result), plot.element, plot.legend),
    show({ outputs, sets }) {
      result.textContent = outputs[name] === null ? "no value" : number(outputs[name]);
      plot.showOutput(outputs[name], Object.hasOwn(sets, name) ? sets[name] : null);
    },
  };
}

/** A short list keeps its order. Of a long one, the strongest rules are shown. */
function ruleItems(texts, strengths) {
  const rules = texts.map((text, at) => ({ text, at, strength: strengths[at] }));
  const shown = rules.length <= 12 ? rules : rules.sort((a, b) => b.strength - a.strength).slice(0, MOST_RULES);
  return [
    shown.map(({ text, at, strength }) =>
      h(
        "li",
        { class: strength > 0 ? "fires" : null },
        h("span", { class: "muted" }, at + 1),
        h("span", {}, text),
        h("strong", {}, number(strength, 3)),
        h("span", { class: "meter", style: { "--share": strength } }),
      ),
    ),
    shown.length < rules.length && h("p", { class: "muted" }, `And ${counted(rules.length - shown.length, "weaker rule")}.`),
  ];
}
