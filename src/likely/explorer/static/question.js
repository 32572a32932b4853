// The question box.
import { combobox } from "./combobox.js";
import { completions } from "./completion.js";
import { byId } from "./dom.js";

export function startQuestion(store) {
  const input = byId("question");
  const variables = store.model.nodes.filter((node) => node.role !== "utility");
  const [first, last] = [variables[0], variables.at(-1)];
  const condition = first === last ? "" : ` | ${last.spelling} = ${last.state_spellings[0]}`;
  input.placeholder = store.model.example || `${first.spelling} = ${first.state_spellings[0]}${condition}`;

  function suggest() {
    const caret = input.selectionStart;
    const { start, items } = completions(variables, input.value.slice(0, caret));
    return items.map((item) => ({ ...item, take: () => input.setRangeText(item.spelling, start, caret, "end") }));
  }

  const ask = () => store.set({ question: input.value.trim(), tab: "answer" });
  combobox(input, suggest, ask);
  byId("ask").addEventListener("click", ask);
  let shown = "";
  store.on("view", () => {
    if (store.question !== shown) input.value = shown = store.question;
  });
}
