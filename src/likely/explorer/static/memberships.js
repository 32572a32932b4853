// The plot of a fuzzy variable's terms.
import { fill, h, svg } from "./dom.js";
import { number } from "./numbers.js";

const [WIDTH, HEIGHT, PAD] = [400, 130, 8];
const colour = (at) => ({ "--colour": `var(--series-${at % 8})` });

export class Memberships {
  constructor({ name, low, high, terms }) {
    Object.assign(this, { low, high });
    this.terms = terms.map(([term, form], at) => ({ term, form, style: colour(at) }));
    this.curves = this.terms.filter(({ form }) => typeof form !== "string");
    [this.under, this.over] = [svg("g"), svg("g")];
    this.legend = h("ul", { class: "legend" });
    this.element = this.curves.length > 0 && this.#plot(name);
  }

  #plot(name) {
    const ticks = [0, 0.25, 0.5, 0.75, 1].map((share) => h("span", {}, number(this.low + share * (this.high - this.low), 4)));
    const picture = svg(
      "svg",
      { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": `The terms of ${name}` },
      [0, 0.5, 1].map((degree) => svg("path", { class: "level", d: `M${this.#at(this.low, degree)}H${WIDTH - PAD}` })),
      this.under,
      this.curves.map(({ form, style }) => svg("polyline", { class: "term", style, points: this.#points(form) })),
      this.over,
    );
    return h("figure", {}, picture, h("div", { class: "ticks" }, ticks));
  }

  #at(value, degree) {
    const share = (value - this.low) / (this.high - this.low);
    return [PAD + share * (WIDTH - 2 * PAD), HEIGHT - PAD - Math.min(degree, 1) * (HEIGHT - 2 * PAD)];
  }

  #points({ x, y }) {
    return x.map((value, at) => this.#at(value, y[at])).join(" ");
  }

  #marker(value) {
    return svg("path", { class: "marker", d: `M${this.#at(value, 0)}V0` });
  }

  #label(textOf) {
    fill(this.legend, this.terms.map((each) => h("li", { style: each.style }, each.term, h("strong", {}, textOf(each)))));
  }

  showInput(value, degrees) {
    const dots = this.curves.map(({ term, style }) => {
      const [cx, cy] = this.#at(value, degrees[term]);
      return degrees[term] > 0.005 && svg("circle", { cx, cy, r: 4.5, style });
    });
    fill(this.over, this.#marker(value), dots);
    this.#label(({ term }) => number(degrees[term], 3));
  }

  showOutput(value, set) {
    if (this.element) {
      const outline = set && `${this.#at(this.low, 0)} ${this.#points(set)} ${this.#at(this.high, 0)}`;
      fill(this.under, set && svg("polygon", { class: "aggregate", points: outline }));
      fill(this.over, value !== null && this.#marker(value));
    }
    this.#label(({ form }) => (typeof form === "string" ? form : ""));
  }
}
