// What is painted on canvas: the arcs, the nodes when they are too small to read, and the map.
import { kindOf } from "./findings.js";

const [HEAD, ROW, INSET, ARROW] = [27, 20, 6, 9];
const COLOURS = ["arc", "card", "edge", "belief", "evidence", "intervention", "decision", "accent", "danger"];
const KINDS = { see: "evidence", do: "intervention", chosen: "decision" };

export const overlap = ([a, b, w, h], [c, d, u, v]) => a < c + u && c < a + w && b < d + v && d < b + h;

function shapeOf({ ends, points }, isDirected) {
  const line = new Path2D(`M${points[0]}C${points.slice(1).join(" ")}`);
  const tip = points.at(-1);
  const from = points.findLast((point) => Math.hypot(point[0] - tip[0], point[1] - tip[1]) > 2) ?? points[0];
  const angle = Math.atan2(from[1] - tip[1], from[0] - tip[0]);
  const corner = (turn) => [tip[0] + ARROW * Math.cos(angle + turn), tip[1] + ARROW * Math.sin(angle + turn)];
  const [xs, ys] = [0, 1].map((axis) => points.map((point) => point[axis]));
  const [left, top] = [Math.min(...xs) - ARROW, Math.min(...ys) - ARROW];
  const box = [left, top, Math.max(...xs) + ARROW - left, Math.max(...ys) + ARROW - top];
  return { ends, line, box, head: new Path2D(isDirected ? `M${tip}L${corner(0.42)} ${corner(-0.42)}Z` : "") };
}

export class Drawing {
  constructor(store, layout) {
    this.store = store;
    this.nodes = store.model.nodes;
    this.boxes = layout.boxes;
    this.arcs = layout.arcs.map((arc) => shapeOf(arc, store.model.kind !== "Markov network"));
    this.readColours();
  }

  readColours() {
    const style = getComputedStyle(document.documentElement);
    this.colours = Object.fromEntries(COLOURS.map((name) => [name, style.getPropertyValue(`--${name}`)]));
  }

  paint(canvas, camera, withNodes) {
    const ratio = devicePixelRatio;
    // Most clicks leave the arcs as they are, and painting them is the dearest part of a frame.
    const look = JSON.stringify([ratio, camera.sight, camera.scale, this.colours, this.store.selected, this.store.request.do]);
    if (look === this.painted && !withNodes) return;
    this.painted = look;
    const [width, height] = [Math.round(camera.width * ratio), Math.round(camera.height * ratio)];
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    const pen = canvas.getContext("2d");
    pen.reset();
    pen.setTransform(ratio * camera.scale, 0, 0, ratio * camera.scale, ratio * camera.x, ratio * camera.y);
    const { sight, scale } = camera;
    for (const arc of this.arcs) if (overlap(arc.box, sight)) this.#arc(pen, arc, scale);
    if (withNodes) this.boxes.forEach((box, at) => overlap(box, sight) && this.#node(pen, at, scale));
  }

  /** Arcs into a decision are dashed, and those that an intervention cuts are faint and dotted. */
  #arc(pen, { ends, line, head }, scale) {
    const [parent, child] = ends.map((at) => this.nodes[at]);
    const isCut = this.store.findings.get(child.name)?.how === "do";
    const isLit = [parent.name, child.name].includes(this.store.selected);
    pen.strokeStyle = pen.fillStyle = this.colours[isCut ? "intervention" : isLit ? "accent" : "arc"];
    pen.lineWidth = Math.max(isLit ? 2 : 1.3, (isLit ? 1.5 : 0.4) / scale);
    pen.setLineDash(isCut ? [2, 5] : child.role === "decision" ? [6, 4] : []);
    pen.stroke(line);
    if (!isCut) pen.fill(head);
  }

  /** The colour that makes a node stand out, if it should. */
  #mark(node) {
    const { findings, conflicts, selected } = this.store;
    if (conflicts.has(node.name)) return this.colours.danger;
    if (findings.has(node.name)) return this.colours[KINDS[kindOf(node, findings.get(node.name))]];
    return node.name === selected ? this.colours.accent : null;
  }

  #node(pen, at, scale) {
    const [node, [left, top, width, height]] = [this.nodes[at], this.boxes[at]];
    const mark = this.#mark(node);
    const rim = (mark ? 2.5 : 0.7) / scale;
    pen.fillStyle = mark ?? this.colours.arc;
    pen.fillRect(left - rim, top - rim, width + 2 * rim, height + 2 * rim);
    pen.fillStyle = this.colours.card;
    pen.fillRect(left, top, width, height);
    pen.fillStyle = mark ?? this.colours.belief;
    node.states.forEach((state, row) => {
      const p = this.store.beliefs?.marginals[node.name][state] ?? 0;
      if (p > 0.01) pen.fillRect(left + INSET, top + HEAD + row * ROW, p * (width - 2 * INSET), ROW - 3);
    });
  }

  /** The whole drawing, stretched to fill the canvas, with a frame round what is in sight. */
  paintMap(canvas, camera) {
    const pen = canvas.getContext("2d");
    const [across, down] = [canvas.width / camera.extent.width, canvas.height / camera.extent.height];
    const small = ([left, top, width, height], least) =>
      [left * across, top * down, Math.max(width * across, least), Math.max(height * down, least)];
    pen.reset();
    pen.fillStyle = this.colours.arc;
    for (const box of this.boxes) pen.fillRect(...small(box, 1.5));
    this.nodes.forEach((node, at) => {
      const mark = this.#mark(node);
      if (!mark) return;
      pen.fillStyle = mark;
      pen.fillRect(...small(this.boxes[at], 7));
    });
    pen.strokeStyle = this.colours.accent;
    pen.lineWidth = 3;
    pen.strokeRect(...small(camera.sight, 4));
  }
}
