// Loads the model, and starts the page that suits it.
import { get } from "./api.js";
import { byId } from "./dom.js";
import { showProblem } from "./problem.js";
import { startTheme } from "./theme.js";

startTheme();
try {
  const model = await get("model");
  document.title = `${model.title || model.kind} · likely`;
  byId("title").textContent = model.title || "Untitled";
  document.body.dataset.kind = model.kind;
  const page = model.kind === "fuzzy controller" ? "./controller.js" : "./beliefs.js";
  await (await import(page)).start(model);
} catch (error) {
  showProblem(error);
}
