// Pan and zoom. A point of the drawing appears at (x + scale × left, y + scale × top).

const MARGIN = 44;
const LARGEST = 2.5;
const DRAG = 4;

export class Camera {
  x = 0;
  y = 0;
  scale = 1;
  isFitted = false;

  constructor(element, [width, height], onMove) {
    Object.assign(this, { element, extent: { width, height }, onMove });
    this.#measure();
    new ResizeObserver(() => {
      this.#measure();
      if (this.isFitted) this.fit();
      else onMove();
    }).observe(element);
    element.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
    this.#followPointers();
  }

  #measure() {
    this.width = this.element.clientWidth;
    this.height = this.element.clientHeight;
  }

  get fittingScale() {
    const { width, height } = this.extent;
    return Math.max(Math.min((this.width - MARGIN) / width, (this.height - MARGIN) / height, 1.5), 1e-4);
  }

  /** The part of the drawing that is in sight, as left, top, width and height. */
  get sight() {
    return [-this.x, -this.y, this.width, this.height].map((length) => length / this.scale);
  }

  fit() {
    this.centre(this.extent.width / 2, this.extent.height / 2, this.fittingScale);
    this.isFitted = true;
  }

  centre(left, top, scale = this.scale) {
    this.#move(this.width / 2 - left * scale, this.height / 2 - top * scale, scale);
  }

  pan(dx, dy) {
    this.#move(this.x + dx, this.y + dy, this.scale);
  }

  zoom(factor, x = this.width / 2, y = this.height / 2) {
    const scale = Math.min(Math.max(this.scale * factor, this.fittingScale / 2), LARGEST);
    const ratio = scale / this.scale;
    this.#move(x - (x - this.x) * ratio, y - (y - this.y) * ratio, scale);
  }

  /** The point of the drawing under a pointer. */
  pointAt(event) {
    const [x, y] = this.#within(event);
    return [(x - this.x) / this.scale, (y - this.y) / this.scale];
  }

  #within({ clientX, clientY }) {
    const { left, top } = this.element.getBoundingClientRect();
    return [clientX - left, clientY - top];
  }

  #move(x, y, scale) {
    Object.assign(this, { x, y, scale, isFitted: false });
    this.onMove();
  }

  #wheel(event) {
    event.preventDefault();
    const pixels = event.deltaMode ? 30 : 1;
    if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) this.pan(-event.deltaX * pixels, 0);
    else this.zoom(Math.exp(-event.deltaY * pixels * (event.ctrlKey ? 0.008 : 0.002)), ...this.#within(event));
  }

  /** One pointer drags, and two pinch. A drag that began on a state is no click. */
  #followPointers() {
    const pointers = new Map();
    let dragged = false;
    this.element.addEventListener("pointerdown", (event) => {
      if (event.button === 0) pointers.set(event.pointerId, this.#within(event));
      dragged = false;
    });
    addEventListener("pointermove", (event) => {
      if (!pointers.has(event.pointerId)) return;
      const [from, to] = [pointers.get(event.pointerId), this.#within(event)];
      const distance = ([x, y], [u, v]) => Math.hypot(x - u, y - v);
      if (!dragged && distance(from, to) < DRAG) return;
      dragged = true;
      pointers.set(event.pointerId, to);
      const other = [...pointers.values()].find((point) => point !== to);
      if (other) this.zoom(distance(to, other) / (distance(from, other) || 1), ...other);
      else this.pan(to[0] - from[0], to[1] - from[1]);
    });
    for (const end of ["pointerup", "pointercancel"]) addEventListener(end, (e) => pointers.delete(e.pointerId));
    this.element.addEventListener("click", (event) => dragged && event.detail && event.stopImmediatePropagation(), true);
  }
}
