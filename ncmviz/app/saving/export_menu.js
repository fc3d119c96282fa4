// Save, Share, Export and Present. Python makes the files and the link; pictures are taken from the page.

import { download, make, makeButton } from "./download.js";
import { picturesIn, pngFile, svgFile } from "./pictures.js";
import { slideOf } from "./slide.js";

function fileName(title, extension) {
  const words = title.replace(/[^\p{L}\p{N}]+/gu, "-").slice(0, 60).replace(/^-|-$/g, "");
  return `${words || "ncmviz"}.${extension}`;
}

function dropDown(title, className, fill) {
  const body = make("div");
  const summary = make("summary", { className: "ncm-button" }, title);
  const menu = make("details", { className: `ncm-menu ${className}` }, summary, body);
  summary.addEventListener("click", () => menu.open || fill(body));
  return menu;
}

function pictureRow({ element, title, svg }, report) {
  const save = (extension, toFile) => {
    const button = makeButton(extension.toUpperCase(), () => {
      button.closest("details").open = false;
      outline(false);
      svg().then(toFile).then((file) => download(fileName(title, extension), file), report);
    });
    button.ariaLabel = `${title} as ${extension.toUpperCase()}`;
    return button;
  };
  const outline = (isOn) => element.classList.toggle("ncm-is-offered", isOn);
  const row = make("div", { className: "ncm-offer" }, make("span", { title }, title));
  row.append(save("svg", svgFile), save("png", pngFile));
  for (const type of ["pointerenter", "focusin"]) row.addEventListener(type, () => outline(true));
  for (const type of ["pointerleave", "focusout"]) row.addEventListener(type, () => outline(false));
  return row;
}

function linkCard({ link, opens, readers, offersToken, withToken, problem }, save, askForLink) {
  if (problem) {
    return [make("p", {}, problem), makeButton("Save the workspace", save, "ncm-primary")];
  }
  const field = make("input", { type: "text", readOnly: true, value: link, ariaLabel: "Link" });
  field.addEventListener("focus", () => field.select());
  const copy = makeButton("Copy", () => {
    field.select();
    // Unlike navigator.clipboard, this also works on a classroom's server without HTTPS.
    copy.textContent = document.execCommand("copy") ? "Copied" : "Press Ctrl+C";
  }, "ncm-primary");
  const tick = make("input", { type: "checkbox", checked: withToken });
  tick.addEventListener("change", () => {
    // The old link must not be copied while the new one is on its way.
    field.value = "";
    askForLink(tick.checked);
  });
  return [
    make("p", {}, opens),
    make("div", { className: "ncm-link" }, field, copy),
    offersToken && make("label", {}, tick, "Include the token, for a class"),
    make("p", { className: "ncm-readers" }, readers),
    make("p", { className: "ncm-note" }, "Whoever has the link can read the gene trees in it."),
  ].filter(Boolean);
}

/** The path of the Jupyter server's root, or nothing in a host with no Jupyter page. */
function jupyterBase() {
  const { baseUrl } = JSON.parse(document.getElementById("jupyter-config-data")?.text ?? "{}");
  return baseUrl ? new URL(baseUrl, location.href).pathname : "";
}

function render({ model, el }) {
  // The widget may have other views, which must not all download one file.
  const view = Math.random();
  const ask = (file) => {
    for (const menu of el.querySelectorAll("details")) menu.open = false;
    model.send({ kind: "file", file, view });
  };
  const askForLink = (withToken) => {
    const page = location.origin + location.pathname;
    model.send({ kind: "link", page, base: jupyterBase(), withToken, view });
  };
  const report = (error) => model.send({ kind: "fault", text: String(error) });
  const heading = (text) => make("h2", {}, text);

  const save = makeButton("Save", () => ask("workspace"));
  save.title = "Save the network, gene trees, τ, pins and view as one file";
  const share = dropDown("Share", "ncm-sharing", (body) => {
    body.replaceChildren(make("p", {}, "Making the link…"));
    askForLink(false);
  });
  const exports = dropDown("Export", "ncm-export", (body) => {
    const rows = picturesIn(el.closest(".ncm-app")).map((picture) => pictureRow(picture, report));
    const slide = makeButton("The whole view, as a slide (PNG)", () => {
      exports.open = false;
      const saveSlide = ({ title, file }) => download(fileName(title, "png"), file);
      slideOf(el.closest(".ncm-app")).then(saveSlide, report);
    });
    body.replaceChildren(slide, heading("Pictures on screen"));
    body.append(make("div", { className: "ncm-offers" }, ...rows));
    for (const [group, files] of model.get("files")) {
      body.append(heading(group));
      body.append(...files.map(([file, title]) => makeButton(title, () => ask(file))));
    }
  });
  const present = makeButton("Present", () => {
    present.ariaPressed = String(el.closest(".ncm-app").toggleAttribute("data-presenting"));
  }, "ncm-present");
  Object.assign(present, { title: "Larger type, for a projector", ariaPressed: "false" });
  el.append(save, share, exports, present);

  function receive(message, buffers) {
    if (message.view !== view) return;
    if (message.kind === "file") {
      download(fileName(message.title, message.extension), new Blob(buffers));
    } else {
      const card = share.lastChild;
      const wasTicking = card.querySelector("label :focus");
      card.replaceChildren(...linkCard(message, () => ask("workspace"), askForLink));
      if (wasTicking) card.querySelector("label input")?.focus();
    }
  }
  model.on("msg:custom", receive);
  return () => model.off("msg:custom", receive);
}

export default { render };
