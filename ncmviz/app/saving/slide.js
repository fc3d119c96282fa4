// The open view, whole, as a slide of 16 by 9. The browser draws a copy of it inside an SVG image.

import { make } from "./download.js";
import { plotSvg } from "./pictures.js";

const [WIDTH, HEIGHT, MARGIN, FOOT] = [1920, 1080, 48, 44];
const VARIABLES = ["--ncm-zoom", "--ncm-plot-growth"];
// In an image, WebKit paints nothing that waits to be scrolled into view or follows the scrolling.
const STILL = "* { content-visibility: visible !important; } thead { position: static !important; }";

const serialized = (node) => new XMLSerializer().serializeToString(node);
const svgAddress = (text) => `data:image/svg+xml,${encodeURIComponent(text)}`;

/** The app's own rules. Those of the page round it are many, and some name files. */
function styleText() {
  const sheets = [...document.styleSheets].filter((sheet) => !sheet.href);
  const rules = sheets.flatMap((sheet) => [...sheet.cssRules]).map((rule) => rule.cssText);
  return rules.filter((rule) => rule.includes(".ncm-") || rule.includes(".widget-")).join("\n");
}

/** A copy that needs no script: plots become pictures, and fields hold what they show. */
async function stillCopy(panel) {
  const copy = panel.cloneNode(true);
  const pairs = (selector) => {
    const copies = copy.querySelectorAll(selector);
    return [...panel.querySelectorAll(selector)].map((source, index) => [source, copies[index]]);
  };
  for (const [source, field] of pairs("input")) field.setAttribute("value", source.value);
  for (const [source, option] of pairs("option")) option.toggleAttribute("selected", source.selected);
  for (const [source, plot] of pairs(".ncm-plot")) {
    if (!source.bokeh || !source.offsetWidth) continue;
    const svg = await plotSvg(source);
    svg.style.display = "block";
    plot.replaceChildren(svg);
  }
  for (const part of copy.querySelectorAll(".ncm-job, .ncm-door")) part.remove();
  return copy;
}

async function pictureOf(app, panel) {
  const [width, height] = [panel.offsetWidth, panel.scrollHeight];
  const copy = await stillCopy(panel);
  copy.style.cssText = `flex: none; width: ${width}px; height: ${height}px; overflow: visible`;
  // Rules ask for the app's width and the window's size, so the copy is given the same.
  const frame = make("div", { className: "ncm-app" }, make("div", { className: "ncm-stage" }, copy));
  frame.style.cssText = `width: ${app.offsetWidth}px; padding: 0 24px 0 0; background: white`;
  frame.style.setProperty("--ncm-height", `${panel.closest(".ncm-right").offsetHeight}px`);
  for (const name of VARIABLES) frame.style.setProperty(name, getComputedStyle(app).getPropertyValue(name));
  // A viewBox would be the plain way to fill the image, but WebKit ignores one here.
  const page = make("div", {}, make("style", {}, styleText() + STILL), frame);
  page.style.cssText = `transform: scale(${innerWidth / width}, ${innerHeight / height}); transform-origin: 0 0`;
  const image = make("img", {
    src: svgAddress(`<svg xmlns="http://www.w3.org/2000/svg" width="${innerWidth}" height="${innerHeight}">
      <foreignObject width="100%" height="100%">${serialized(page)}</foreignObject></svg>`),
  });
  await image.decode();
  return { image, width, height };
}

/** What the view depends on and does not show. */
function caption(app) {
  const [tau, mean] = [...app.querySelectorAll(".ncm-tau input[type=text]")].map(({ value }) => value);
  const settings = [`τ = ${tau}`, mean !== "1" && `prior mean ${mean}`];
  if (!app.querySelector(".ncm-full-width")) {
    settings.unshift(app.querySelector(".ncm-data-label").textContent);
    settings.push(`your network: ${app.querySelector(".ncm-newick textarea").value}`);
  }
  return settings.filter(Boolean).join(" · ");
}

/** A PNG file, and the name of the view. */
export async function slideOf(app) {
  const panel = [...app.querySelectorAll(".ncm-stage > .ncm-panel")].find((one) => one.offsetWidth);
  if (!panel) throw new Error("no view is open");
  const { image, width, height } = await pictureOf(app, panel);
  const context = new OffscreenCanvas(WIDTH, HEIGHT).getContext("2d");
  context.fillStyle = "white";
  context.fillRect(0, 0, WIDTH, HEIGHT);
  const scale = Math.min((WIDTH - 2 * MARGIN) / width, (HEIGHT - MARGIN - FOOT) / height);
  const [across, down] = [scale * width, scale * height];
  context.drawImage(image, (WIDTH - across) / 2, (HEIGHT - FOOT - down) / 2, across, down);
  const style = getComputedStyle(app);
  Object.assign(context, { font: `22px ${style.fontFamily}`, fillStyle: style.getPropertyValue("--ncm-muted") });
  context.fillText(caption(app), MARGIN, HEIGHT - FOOT / 2, WIDTH - 2 * MARGIN);
  const title = [...app.querySelectorAll(".ncm-navigation [aria-selected=true]")].at(-1).textContent;
  return { title, file: await context.canvas.convertToBlob({ type: "image/png" }) };
}
