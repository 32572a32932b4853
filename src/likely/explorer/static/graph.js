// The graph. Only the nodes in sight have cards, which keeps a large network quick.
import { Camera } from "./camera.js";
import { Card } from "./card.js";
import { byId } from "./dom.js";
import { Drawing, overlap } from "./drawing.js";

const LEGIBLE = 0.3;
const COMFORTABLE = 0.9;
const middle = ([left, top, width, height]) => [left + width / 2, top + height / 2];

export class Graph {
  cards = new Map();
  #current = 0;
  #isDue = false;

  constructor(store, layout) {
    Object.assign(this, { store, layout, boxes: layout.boxes, nodes: store.model.nodes });
    const far = (axis) => Math.max(...layout.boxes.map((box) => box[axis] + box[axis + 2])) + 8;
    this.drawing = new Drawing(store, layout);
    this.camera = new Camera(byId("viewport"), [far(0), far(1)], () => this.#schedule());
    store.on("beliefs view", () => {
      for (const card of this.cards.values()) card.update();
      this.#schedule();
    });
    addEventListener("themechange", () => {
      this.drawing.readColours();
      this.#schedule();
    });
    this.#listen();
  }

  #listen() {
    const { camera } = this;
    byId("zoom-in").addEventListener("click", () => camera.zoom(1.3));
    byId("zoom-out").addEventListener("click", () => camera.zoom(1 / 1.3));
    byId("fit").addEventListener("click", () => camera.fit());
    byId("viewport").addEventListener("click", (event) => {
      if (camera.scale < LEGIBLE) camera.centre(...camera.pointAt(event), COMFORTABLE);
    });
    byId("cards").addEventListener("focusin", ({ target }) => {
      this.#makeCurrent(this.positionOf(target.closest(".card").dataset.name));
      if (target.matches(":focus-visible")) this.#keepInSight(target);
    });
    const steer = ({ buttons, offsetX, offsetY, target }) => {
      const { width, height } = camera.extent;
      if (buttons) camera.centre((offsetX / target.clientWidth) * width, (offsetY / target.clientHeight) * height);
    };
    for (const event of ["pointerdown", "pointermove"]) byId("map").addEventListener(event, steer);
  }

  positionOf(name) {
    return this.nodes.findIndex((node) => node.name === name);
  }

  /** Starts with the whole graph or, if that is too small to read, at a node of interest. */
  open() {
    if (this.camera.fittingScale >= 1.2 * LEGIBLE) return this.camera.fit();
    const degrees = this.nodes.map(() => 0);
    for (const { ends } of this.layout.arcs) for (const at of ends) degrees[at] += 1;
    const name = this.store.selected || [...this.store.findings.keys()].at(-1);
    this.#current = name ? this.positionOf(name) : degrees.indexOf(Math.max(...degrees));
    this.camera.centre(...middle(this.boxes[this.#current]), COMFORTABLE);
  }

  /** Brings a node to the middle, large enough to read, and gives it the keyboard. */
  reveal(name) {
    const at = this.positionOf(name);
    const { camera } = this;
    if (!camera.isFitted || camera.scale < 0.7) {
      camera.centre(...middle(this.boxes[at]), Math.max(camera.scale, COMFORTABLE));
    }
    this.focus(at, 0);
  }

  focus(at, row) {
    this.#makeCurrent(at);
    this.#render();
    this.cards.get(at).buttons.at(row).focus({ preventScroll: true });
  }

  /** The nearest node in a direction, such as (0, -1) for upwards, or else -1. */
  neighbour(at, dx, dy) {
    const [x, y] = middle(this.boxes[at]);
    const costs = this.boxes.map(middle).map(([u, v]) => {
      const [ahead, aside] = [(u - x) * dx + (v - y) * dy, Math.abs((u - x) * dy + (v - y) * dx)];
      return ahead > 20 ? ahead + (dx ? 4 : 1.5) * aside : Infinity;
    });
    const least = Math.min(...costs);
    return least < Infinity ? costs.indexOf(least) : -1;
  }

  #keepInSight(element) {
    const [inner, outer] = [element, byId("viewport")].map((each) => each.getBoundingClientRect());
    const shift = (start, end) => Math.max(outer[start] + 8 - inner[start], 0) || Math.min(outer[end] - 8 - inner[end], 0);
    const [dx, dy] = [shift("left", "right"), shift("top", "bottom")];
    if (dx || dy) this.camera.pan(dx + 60 * Math.sign(dx), dy + 60 * Math.sign(dy));
  }

  /** One card is the graph's stop for the Tab key. The arrow keys reach the others. */
  #makeCurrent(at) {
    this.#current = at;
    for (const [position, card] of this.cards) card.head.tabIndex = position === at ? 0 : -1;
  }

  #schedule() {
    if (this.#isDue) return;
    this.#isDue = true;
    requestAnimationFrame(() => {
      this.#isDue = false;
      this.#render();
    });
  }

  #render() {
    const { camera, drawing } = this;
    const isLegible = camera.scale >= LEGIBLE;
    const { sight } = camera;
    this.boxes.forEach((box, at) => this.#mount(at, at === this.#current || (isLegible && overlap(box, sight))));
    this.#makeCurrent(this.#current);
    byId("cards").style.transform = `translate(${camera.x}px, ${camera.y}px) scale(${camera.scale})`;
    byId("cards").classList.toggle("far", !isLegible);
    drawing.paint(byId("drawing"), camera, !isLegible);
    byId("map").hidden = camera.scale < 1.8 * camera.fittingScale;
    if (!byId("map").hidden) drawing.paintMap(byId("map"), camera);
  }

  #mount(at, isWanted) {
    if (isWanted === this.cards.has(at)) return;
    if (isWanted) {
      this.cards.set(at, new Card(this.store, this.nodes[at], this.boxes[at]));
      byId("cards").append(this.cards.get(at).element);
    } else {
      this.cards.get(at).element.remove();
      this.cards.delete(at);
    }
  }
}
