// Finds the drawings and plots on screen, and turns any of them into an SVG or a PNG file.

import { make } from "./download.js";

const SMALLEST = { width: 60, height: 36 }; // Anything less is an icon or a swatch.
const PNG_SCALE = 4;
const INHERITED = [
  "fill", "fill-opacity", "fill-rule", "stroke", "stroke-width", "stroke-opacity", "stroke-linecap",
  "stroke-linejoin", "stroke-dasharray", "paint-order", "text-anchor", "font-family", "font-size",
  "font-style", "font-weight", "visibility",
];

/** Each picture has its `element` in the page, a `title`, and `svg()` to make a copy that stands alone. */
export function picturesIn(app) {
  const isShown = (element) => {
    const { width, height } = element.getBoundingClientRect();
    // What is not displayed has no size, unless a closed disclosure hides it.
    const isFolded = element.closest("details:not([open]) > :not(summary)");
    return !isFolded && width >= SMALLEST.width && height >= SMALLEST.height;
  };
  return [...app.querySelectorAll(".ncm-plot, svg:not(svg svg)")]
    .filter((element) => isShown(element) && !element.closest(".ncm-tooltip"))
    .filter((element) => element.bokeh || element.matches("svg"))
    .map((element) => {
      if (element.bokeh) {
        return { element, title: element.firstChild.ariaLabel, svg: () => plotSvg(element) };
      }
      // The editor lays its handles over a drawing that is whole without them.
      const drawing = () => element.querySelector(":scope > .ncm-drawing > svg") ?? element;
      const title = drawing().ariaLabel ?? drawing().querySelector(":scope > title")?.textContent;
      return { element, title: title || "Drawing", svg: async () => drawingSvg(drawing()) };
    });
}

/** A copy with the page's styles written into it. */
function drawingSvg(original) {
  function copyStyles(source, copy, inherited) {
    const style = getComputedStyle(source);
    if (style.display === "none" && !source.closest("defs, title, desc")) return copy.remove();
    for (const name of copy.getAttributeNames()) {
      if (/^(class|style|tabindex|data-.*)$/.test(name)) copy.removeAttribute(name);
    }
    for (const name of INHERITED) {
      const value = style.getPropertyValue(name);
      if (value === inherited?.getPropertyValue(name)) copy.removeAttribute(name);
      else copy.setAttribute(name, value.replace(/(\d)px\b/g, "$1"));
    }
    if (style.opacity === "1") copy.removeAttribute("opacity");
    else copy.setAttribute("opacity", style.opacity);
    const copies = [...copy.children];
    [...source.children].forEach((child, index) => copyStyles(child, copies[index], style));
  }

  const svg = original.cloneNode(true);
  copyStyles(original, svg, null);
  const { width, height } = original.viewBox.baseVal?.width
    ? original.viewBox.baseVal
    : original.getBoundingClientRect();
  return sized(svg, width, height);
}

/** Bokeh paints the plot once more, this time as vectors. */
export async function plotSvg(element) {
  const [view] = element.bokeh.views.roots;
  const legends = [...element.bokeh.views.all_views()].filter(({ model }) => model.type === "Legend");
  const entries = legends.flatMap((legend) => legend.entries);
  const swatches = entries.map(({ glyph }) => glyph);
  try {
    // Left alone, Bokeh pastes in a legend's swatches as pixels, and at twice the size on a
    // dense screen. So vector layers stand in for them, in the same places.
    for (const entry of entries) {
      const { canvas } = entry.glyph;
      entry.glyph = new entry.glyph.constructor("svg", false);
      entry.glyph.canvas.getBoundingClientRect = () => canvas.getBoundingClientRect();
    }
    for (const legend of legends) legend._paint_glyphs();
    return sized(view.export("svg").ctx.get_svg(), view.bbox.width, view.bbox.height);
  } finally {
    entries.forEach((entry, index) => { entry.glyph = swatches[index]; });
  }
}

function sized(svg, width, height) {
  if (!svg.hasAttribute("viewBox")) svg.setAttribute("viewBox", `0 0 ${width} ${height}`);
  svg.setAttribute("width", width);
  svg.setAttribute("height", height);
  // The serializer declares the namespaces itself, and must not find them declared twice.
  for (const name of svg.getAttributeNames()) {
    if (name.startsWith("xmlns")) svg.removeAttribute(name);
  }
  return svg;
}

export function svgFile(svg) {
  return new Blob([new XMLSerializer().serializeToString(svg)], { type: "image/svg+xml" });
}

export async function pngFile(svg) {
  const image = make("img", { src: URL.createObjectURL(svgFile(svg)) });
  try {
    await image.decode();
  } finally {
    URL.revokeObjectURL(image.src);
  }
  const [width, height] = [image.width * PNG_SCALE, image.height * PNG_SCALE];
  const canvas = new OffscreenCanvas(width, height);
  const context = canvas.getContext("2d");
  context.fillStyle = "white";
  context.fillRect(0, 0, width, height);
  context.drawImage(image, 0, 0, width, height);
  return canvas.convertToBlob({ type: "image/png" });
}
