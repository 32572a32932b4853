// The banner that says what went wrong.
import { byId, fill, h } from "./dom.js";

export const clearProblem = () => fill(byId("problem"));

export function showProblem(error, consequence = "") {
  const conflicts = error.findings ?? [];
  const cause = conflicts.length
    ? [
        h("strong", {}, conflicts.length > 1 ? "These findings conflict: " : "This finding is impossible: "),
        conflicts.map((finding) => [h("code", {}, finding), " "]),
      ]
    : error.message;
  fill(
    byId("problem"),
    h("p", {}, cause, " ", h("span", { class: "muted" }, consequence)),
    h("button", { class: "plain", "aria-label": "Dismiss", onclick: clearProblem }, "×"),
  );
}
