// Shows a drawn locus as far as its clock has run, from 0 at the samples to 1 at their ancestor.

import { numbersIn } from "./morph.js";

function circle(parent, attributes) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", "circle");
  for (const entry of Object.entries(attributes)) element.setAttribute(...entry);
  return parent.appendChild(element);
}

function moveTo(element, [x, y]) {
  element.setAttribute("cx", x);
  element.setAttribute("cy", y);
}

export class Growth {
  constructor(svg) {
    this.ring = circle(svg, { r: 15, class: "ncm-event-ring" });
    this.marks = svg.querySelectorAll("[data-from]");
    this.lines = [...svg.querySelectorAll("[data-clocks]")].map((path) => ({
      path,
      clocks: numbersIn(path.dataset.clocks),
      points: numbersIn(path.getAttribute("d")),
      head: circle(svg, { r: 5.5, fill: path.getAttribute("stroke"), class: "ncm-lineage-head" }),
    }));
  }

  /** `event` is the one to draw the eye to, if any. */
  show(clock, event) {
    for (const { path, clocks, points, head } of this.lines) {
      const passed = clocks.findLastIndex((at) => at <= clock) + 1;
      const drawn = points.slice(0, 2 * passed);
      const isUnderWay = passed > 0 && passed < clocks.length;
      if (isUnderWay) {
        const share = (clock - clocks[passed - 1]) / (clocks[passed] - clocks[passed - 1]);
        const tip = drawn.slice(-2).map((at, axis) => at + (points[2 * passed + axis] - at) * share);
        drawn.push(...tip);
        moveTo(head, tip);
      }
      path.setAttribute("d", passed ? `M${drawn.join(" ")}` : "");
      head.style.display = isUnderWay ? "" : "none";
    }
    for (const mark of this.marks) mark.style.display = mark.dataset.from <= clock ? "" : "none";
    this.ring.style.display = event ? "" : "none";
    if (event) moveTo(this.ring, event.at);
  }
}

/** Sends a copy of the finished gene tree to its row of the histogram. */
export function drop(svg, target, milliseconds) {
  const tree = svg.querySelector(".ncm-gene-tree");
  const copy = tree.parentNode.appendChild(tree.cloneNode(true));
  const [from, to] = [tree.getBoundingClientRect(), target.getBoundingClientRect()];
  const unit = svg.getScreenCTM().a;
  const shift = `${(to.left - from.left) / unit}px, ${(to.top - from.top) / unit}px`;
  const landed = `translate(${shift}) scale(${to.width / from.width}, ${to.height / from.height})`;
  copy.classList.add("ncm-dropping");
  const flight = copy.animate(
    [{ transform: "none" }, { transform: landed, opacity: 0.5 }],
    { duration: milliseconds, easing: "ease-in-out" },
  );
  flight.onfinish = () => copy.remove();
}
