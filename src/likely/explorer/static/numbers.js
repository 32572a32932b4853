// Numbers as text. Rounding never makes a chance read as 0% or 100%.

const minus = (text) => text.replace(/^-/, "−");

export function percent(p) {
  if (p === 0) return "0%";
  if (p >= 1) return "100%";
  if (p < 0.00005) return "<0.01%";
  if (p > 0.9995) return ">99.9%";
  return `${(100 * p).toFixed(p < 0.00995 ? 2 : 1)}%`;
}

export function number(value, digits = 6) {
  const rounded = Number(value.toPrecision(digits));
  return minus(rounded !== 0 && Math.abs(rounded) < 1e-4 ? rounded.toExponential() : String(rounded));
}

/** A probability from its logarithm, which may be beyond the range of a float. */
export function fromLog(log, digits = 6) {
  if (log > -690) return number(Math.exp(log), digits);
  const power = Math.floor(log / Math.LN10);
  return `${number(Math.exp(log - power * Math.LN10), digits)}e${power}`;
}

/** A change of probability in percentage points, or nothing if it is slight. */
export function change(difference) {
  const points = Math.abs(100 * difference);
  if (points < 0.05) return "";
  return `${difference > 0 ? "▲" : "▼"}${points.toFixed(points < 9.95 ? 1 : 0)}`;
}

export const counted = (count, noun, plural = `${noun}s`) =>
  `${count.toLocaleString("en")} ${count === 1 ? noun : plural}`;
