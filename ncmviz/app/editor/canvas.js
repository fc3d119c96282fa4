// Python's drawing, and the layers of feedback above it.

import { between, displacements, midpoint, nearest, nearestEdge, pathData } from "./geometry.js";

const SLIDE_MS = 170;

function svgElement(tag, attributes = {}) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}

export class Canvas {
  constructor(svg) {
    this.svg = svg;
    const layer = (name) => svg.appendChild(svgElement("g", { class: `ncm-${name}` }));
    this.drawing = layer("drawing");
    this.sliding = layer("sliding");
    this.glows = layer("glows");
    this.handles = layer("handles");
    this.band = layer("band");
  }

  draw(scene) {
    const old = this.scene;
    this.scene = scene;
    this.svg.setAttribute("viewBox", `0 0 ${scene.width} ${scene.height}`);
    this.drawing.innerHTML = scene.svg + (scene.scale ?? ""); // Python has escaped all the user's text.
    this.glows.replaceChildren(
      ...scene.edges.map(({ path, name }) =>
        svgElement("path", { d: pathData(path), "data-name": name }),
      ),
    );
    this.handles.replaceChildren(
      ...scene.handles.map(({ at: [cx, cy], shape, move, edge }) =>
        svgElement("circle", {
          cx,
          cy,
          class: `ncm-handle-${shape}`,
          r: shape === "end" ? 7 : 3.6,
          "data-move": move,
          "data-name": scene.edges[edge].name,
        }),
      ),
    );
    this.stopSliding();
    const calm = matchMedia("(prefers-reduced-motion: reduce)").matches;
    if (old && old.revision !== scene.revision && !calm) this.slide(displacements(scene, old));
  }

  /** Carry the eye from the old drawing to the new, with bare lines standing in on the way. */
  slide(shifts) {
    if (shifts.every((shift) => Math.hypot(...shift) < 3)) return;
    const { edges } = this.scene;
    const lines = edges.map(({ arrow }) => svgElement("path", { class: arrow ? "ncm-arrow" : "" }));
    const names = this.drawing.querySelectorAll("[data-leaf]");
    const began = performance.now();
    const step = () => {
      const left = Math.max(0, 1 - (performance.now() - began) / SLIDE_MS) ** 3;
      edges.forEach(({ path, parent, child }, number) => {
        const moved = path.map(([x, y], i) => {
          const share = i / (path.length - 1);
          const [dx, dy] = between(shifts[parent] ?? shifts[child], shifts[child], share);
          return [x + left * dx, y + left * dy];
        });
        lines[number].setAttribute("d", pathData(moved));
      });
      for (const name of names) name.style.translate = `${left * shifts[name.dataset.leaf][0]}px`;
      if (left) this.frame = requestAnimationFrame(step);
      else this.stopSliding();
    };
    this.sliding.replaceChildren(...lines);
    this.svg.classList.add("ncm-is-sliding");
    step();
  }

  stopSliding() {
    cancelAnimationFrame(this.frame);
    this.sliding.replaceChildren();
    this.svg.classList.remove("ncm-is-sliding");
  }

  /** `roleOf(edge)` names the glow on an edge, and `isLit(handle)` brings a handle forward. */
  mark(roleOf, isLit) {
    [...this.glows.children].forEach((glow, edge) => (glow.dataset.role = roleOf(edge)));
    [...this.handles.children].forEach((circle, i) =>
      circle.classList.toggle("ncm-is-lit", isLit(this.scene.handles[i])),
    );
  }

  /** The edge that a move would make, or none. */
  stretch(band) {
    this.band.replaceChildren();
    if (!band) return;
    const { from, to, arrow, landing, state } = band;
    this.band.dataset.state = state;
    this.band.classList.toggle("ncm-arrow", arrow);
    this.band.append(svgElement("path", { d: pathData([from, to]) }));
    this.band.append(svgElement("circle", { cx: landing[0], cy: landing[1], r: 4.5 }));
    if (!arrow) return;
    const degrees = (Math.atan2(to[1] - from[1], to[0] - from[0]) * 180) / Math.PI;
    const transform = `translate(${to}) rotate(${degrees})`;
    this.band.append(svgElement("polygon", { points: "-3,0 -15,5 -12,0 -15,-5", transform }));
  }

  point({ clientX, clientY }) {
    const inverse = this.svg.getScreenCTM().inverse();
    const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(inverse);
    return [x, y];
  }

  /** What a press here would take hold of: a handle, a species' name or the body of an edge. */
  grab(event, isFinger) {
    const { edges, handles } = this.scene;
    const point = this.point(event);
    const scale = (isFinger ? 1.5 : 1) / this.svg.getScreenCTM().a;
    const leaf = event.target.closest("[data-leaf]")?.dataset.leaf;
    const body = nearestEdge(edges, point, 13 * scale);
    const handle = leaf
      ? handles.find(({ edge }) => edges[edge].child === Number(leaf))
      : nearest(handles, point, 9 * scale);
    // However short an edge is, its middle is its own.
    const middle = body && !leaf && { ...body, at: midpoint(edges[body.edge].path) };
    if (handle && nearest(middle ? [handle, middle] : [handle], point, Infinity) === handle) {
      return handle;
    }
    return body && { ...body, move: "add" };
  }
}
