// Hosts one Bokeh document. Python sends the library once a page, then documents and patches.

/* global Bokeh */

import { spareRepaints, spareStyleWork } from "./bokeh_patches.js";

function loadLibrary(model) {
  globalThis.ncmvizBokeh ??= new Promise((resolve) => {
    const receive = (message, buffers) => {
      if (message.kind !== "library") return;
      model.off("msg:custom", receive);
      const script = document.createElement("script");
      script.textContent = new TextDecoder().decode(buffers[0]);
      document.head.append(script);
      globalThis.Bokeh.set_log_level("warn");
      spareStyleWork(globalThis.Bokeh);
      spareRepaints(globalThis.Bokeh);
      resolve(globalThis.Bokeh);
    };
    model.on("msg:custom", receive);
    model.send({ kind: "library" });
  });
  return globalThis.ncmvizBokeh;
}

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const KEYS_HINT = "Arrow keys move the cross (with Shift, faster). Enter clicks.";

// A cross that the keys steer, and that stands in for the mouse.
function followKeys(stage, cross, currentView, { point, click }) {
  let share = [0.5, 0.5];

  function move([right, down], pixels) {
    const view = currentView();
    if (!view?.frame) return null;
    const { left, top, width, height } = view.frame.bbox;
    const inside = (value) => Math.max(0.002, Math.min(value, 0.998));
    share = [share[0] + right * pixels / width, share[1] + down * pixels / height].map(inside);
    const [canvas, box] = [view.canvas_view.el, stage].map((el) => el.getBoundingClientRect());
    const clientX = canvas.left + left + share[0] * width;
    const clientY = canvas.top + top + share[1] * height;
    cross.style.translate = `${clientX - box.left}px ${clientY - box.top}px`;
    point({ clientX, clientY });
    return { clientX, clientY };
  }

  stage.tabIndex = 0;
  stage.ariaDescription = cross.parentElement.dataset.keys = KEYS_HINT;
  stage.addEventListener("focus", () => {
    cross.hidden = !stage.matches(":focus-visible") || !move([0, 0], 0);
  });
  stage.addEventListener("blur", () => {
    cross.hidden = true;
    point(null);
  });
  stage.addEventListener("keydown", (event) => {
    const { key, shiftKey, altKey, ctrlKey, metaKey } = event;
    if (cross.hidden || altKey || ctrlKey || metaKey || !(key in ARROWS || key === "Enter")) return;
    event.preventDefault();
    event.stopPropagation();
    const place = move(ARROWS[key] ?? [0, 0], shiftKey ? 48 : 6);
    if (place && key === "Enter") click(place);
  });
}

// Reports the pointer in data units, one question at a time, and shows the answer beside it.
function followPointer(model, [stage, tooltip, cross], currentView) {
  let latest = null;
  let waiting = false;
  let pressed = null;

  function locate(event) {
    const view = currentView();
    if (!view?.frame) return null;
    const box = view.canvas_view.el.getBoundingClientRect();
    const [x, y] = [event.clientX - box.left, event.clientY - box.top];
    if (!view.frame.bbox.contains(x, y)) return null;
    const { x_scale: across, y_scale: up } = view.frame;
    const at = [across.invert(x), up.invert(y)];
    at.push(Math.abs(across.invert(x + 1) - at[0]), Math.abs(up.invert(y + 1) - at[1]));
    return at.every(Number.isFinite) ? at : null;
  }

  function ask() {
    const at = latest && locate(latest);
    if (!at) tooltip.hidden = true;
    if (!at || waiting) return;
    waiting = latest;
    model.send({ kind: "hover", at });
  }

  function point(place) {
    latest = place;
    ask();
  }

  function click(place) {
    const at = locate(place);
    if (at) model.send({ kind: "click", at });
  }

  followKeys(stage, cross, currentView, { point, click });
  stage.addEventListener("pointermove", point);
  stage.addEventListener("pointerleave", () => point(null));
  stage.addEventListener("pointerdown", (event) => { pressed = event; }, true);
  stage.addEventListener("pointerup", (event) => {
    const dragged = !pressed || Math.hypot(event.x - pressed.x, event.y - pressed.y) > 4;
    if (!dragged && event.button === 0) click(event);
  }, true);

  return (html) => {
    const asked = waiting;
    waiting = false;
    tooltip.innerHTML = html;
    tooltip.hidden = !html || !latest;
    stage.classList.toggle("ncm-over-target", !tooltip.hidden);
    if (!tooltip.hidden) {
      const box = stage.getBoundingClientRect();
      const [x, y] = [latest.clientX - box.left, latest.clientY - box.top];
      const { offsetWidth: width, offsetHeight: height } = tooltip;
      const beside = x > box.width / 2 ? x - width - 14 : x + 14;
      const left = Math.max(0, Math.min(beside, box.width - width));
      // With no room beside the pointer, it goes below or above.
      const level = left === beside ? y - 20 : y < box.height / 2 ? y + 18 : y - height - 18;
      const top = Math.max(0, Math.min(level, box.height - height));
      tooltip.style.translate = `${left}px ${top}px`;
    }
    if (latest !== asked) ask();
  };
}

// Bokeh's plots listen to the viewport and never stop, which would keep every old one in memory.
async function embedUntil(signal, doc, stage) {
  visualViewport.addEventListener = (type, listener) =>
    EventTarget.prototype.addEventListener.call(visualViewport, type, listener, { signal });
  try {
    return await Bokeh.embed.add_document_standalone(doc, stage);
  } finally {
    delete visualViewport.addEventListener;
  }
}

function render({ model, el }) {
  el.innerHTML = '<div role="group"></div><div class="ncm-tooltip" hidden></div>'
    + '<div class="ncm-cross" hidden></div>';
  const [stage] = el.children;
  const describe = () => stage.setAttribute("aria-label", model.get("description"));
  describe();
  model.on("change:description", describe);

  let shown = null;
  let queue = loadLibrary(model).then(() => model.send({ kind: "document" }));
  const showTooltip = model.get("follows_pointer")
    && followPointer(model, el.children, () => shown?.views.roots[0]);

  function discard() {
    if (!shown) return;
    shown.life.abort();
    shown.views.clear();
    Bokeh.documents.splice(Bokeh.documents.indexOf(shown.doc), 1);
    shown = el.bokeh = null;
  }

  async function embed(json) {
    const doc = Bokeh.require("document").Document.from_json(json);
    doc.on_change((event) => {
      if (event.attr !== "indices" || !event.sync) return;
      model.send({ kind: "select", id: event.model.id, indices: Array.from(event.value) });
    });
    // Holding the height keeps the page from jumping while the figure is replaced.
    stage.style.minHeight = `${stage.offsetHeight}px`;
    discard();
    const life = new AbortController();
    shown = el.bokeh = { doc, life, views: await embedUntil(life.signal, doc, stage) };
    stage.style.minHeight = "";
  }

  function patch(message, buffers) {
    const bytes = buffers.map((b) => b.buffer.slice(b.byteOffset, b.byteOffset + b.byteLength));
    const byId = new Map(message.buffers.map((id, index) => [id, bytes[index]]));
    const events = JSON.parse(message.events);
    shown?.doc.apply_json_patch({ events }, byId);
  }

  function receive(message, buffers) {
    if (message.kind === "tooltip") showTooltip(message.html);
    if (message.kind !== "document" && message.kind !== "patch") return;
    queue = queue
      .then(() => (message.kind === "patch" ? patch(message, buffers) : embed(message.document)))
      .then(() => el.dispatchEvent(new Event("ncm-painted", { bubbles: true })))
      .catch(reportError);
  }

  model.on("msg:custom", receive);
  return () => {
    model.off("msg:custom", receive);
    queue.then(discard);
  };
}

export default { render };
