// Replaces a picture, sliding each element that has a data-key from where it was.

const NUMBER = /-?\d+(?:\.\d+)?(?:e[-+]?\d+)?/g;
const MOVING = ["d", "x", "y", "width", "transform"];

export const numbersIn = (text) => (text.match(NUMBER) ?? []).map(Number);

const keyed = (host) => new Map(
  [...host.querySelectorAll("[data-key]")].map((element) => [element.dataset.key, element]),
);

export class Picture {
  constructor(host) {
    this.host = host;
  }

  /** Whether the picture is new. */
  show(svg, milliseconds) {
    if (svg === this.svg) return false;
    this.svg = svg;
    cancelAnimationFrame(this.frame);
    const before = keyed(this.host);
    this.host.innerHTML = svg;
    const moves = [];
    for (const [key, element] of milliseconds ? keyed(this.host) : []) {
      for (const name of MOVING) {
        const [old, text] = [before.get(key)?.getAttribute(name), element.getAttribute(name)];
        if (!old || !text || old === text) continue;
        const [from, to] = [numbersIn(old), numbersIn(text)];
        if (from.length === to.length) moves.push({ element, name, text, from, to });
      }
    }
    const start = performance.now();
    const slide = () => {
      const share = Math.min((performance.now() - start) / milliseconds, 1);
      const eased = 1 - (1 - share) ** 3;
      for (const { element, name, text, from, to } of moves) {
        let i = -1;
        const between = () => (from[++i] + (to[i] - from[i]) * eased).toFixed(1);
        element.setAttribute(name, text.replace(NUMBER, between));
      }
      if (share < 1) this.frame = requestAnimationFrame(slide);
    };
    if (moves.length) slide();
    return true;
  }
}
