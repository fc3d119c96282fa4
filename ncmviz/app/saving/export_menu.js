// Save, Share and Export. Python makes the files and the link; pictures are taken from the page.

import { download, make, makeButton } from "./download.js";
import { picturesIn, pngFile, svgFile } from "./pictures.js";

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

function linkCard({ link, note, problem }, save) {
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
  return [
    make("p", {}, "This link opens what you see now: network, gene trees, τ, pins and view."),
    make("div", { className: "ncm-link" }, field, copy),
    make("p", { className: "ncm-note" }, note),
  ];
}

function render({ model, el }) {
  // The widget may have other views, which must not all download one file.
  const view = Math.random();
  const ask = (file) => {
    for (const menu of el.querySelectorAll("details")) menu.open = false;
    model.send({ kind: "file", file, view });
  };
  const report = (error) => model.send({ kind: "fault", text: String(error) });
  const heading = (text) => make("h2", {}, text);

  const save = makeButton("Save", () => ask("workspace"));
  save.title = "Save the network, gene trees, τ, pins and view as one file";
  const share = dropDown("Share", "ncm-sharing", (body) => {
    body.replaceChildren(make("p", {}, "Making the link…"));
    const { baseUrl } = JSON.parse(document.getElementById("jupyter-config-data")?.text ?? "{}");
    const base = new URL(baseUrl ?? "/", location.origin).pathname;
    model.send({ kind: "link", page: location.origin + location.pathname, base, view });
  });
  const exports = dropDown("Export", "ncm-export", (body) => {
    const rows = picturesIn(el.closest(".ncm-app")).map((picture) => pictureRow(picture, report));
    body.replaceChildren(heading("Pictures on screen"));
    body.append(make("div", { className: "ncm-offers" }, ...rows));
    for (const [group, files] of model.get("files")) {
      body.append(heading(group));
      body.append(...files.map(([file, title]) => makeButton(title, () => ask(file))));
    }
  });
  el.append(save, share, exports);

  function receive(message, buffers) {
    if (message.view !== view) return;
    if (message.kind === "file") {
      download(fileName(message.title, message.extension), new Blob(buffers));
    } else {
      share.lastChild.replaceChildren(...linkCard(message, () => ask("workspace")));
    }
  }
  model.on("msg:custom", receive);
  return () => model.off("msg:custom", receive);
}

export default { render };
