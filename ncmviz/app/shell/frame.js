// Page-wide behaviour: explanations on hover, closing menus, and knowing when the app is at rest.

function explainTerms(app, tip) {
  function show({ target, clientX, clientY }) {
    const term = target.closest?.("[data-tip]");
    tip.hidden = !term;
    if (!term) return;
    tip.textContent = term.dataset.tip;
    const bounds = app.getBoundingClientRect();
    let box = term.getBoundingClientRect();
    // Older WebKit misreports where a zoomed element is, but not where the pointer is.
    if (Math.abs(clientX - (box.left + box.right) / 2) > box.width / 2 + 2) {
      box = { left: clientX, top: clientY - 12, bottom: clientY + 12 };
    }
    const left = Math.min(box.left, bounds.right - tip.offsetWidth - 8);
    const above = box.bottom + tip.offsetHeight + 12 > Math.min(bounds.bottom, innerHeight);
    const top = above ? box.top - tip.offsetHeight - 6 : box.bottom + 6;
    tip.style.translate = `${left - bounds.left}px ${top - bounds.top}px`;
  }
  app.addEventListener("pointerover", show);
  app.addEventListener("focusin", show);
  app.addEventListener("keydown", ({ key }) => { tip.hidden ||= key === "Escape"; });
}

function closeMenus(app) {
  const open = () => app.querySelectorAll(".ncm-menu[open]");
  for (const type of ["pointerdown", "focusin"]) {
    app.addEventListener(type, ({ target }) => {
      for (const menu of open()) menu.open = menu.contains(target);
    });
  }
  app.addEventListener("keydown", ({ key }) => {
    if (key !== "Escape") return;
    for (const menu of open()) {
      menu.open = false;
      menu.querySelector("summary").focus();
    }
  });
}

// ipywidgets does not tie a slider's handle to its label, so a screen reader has no name for it.
function nameSliders(app) {
  const name = () => {
    for (const handle of app.querySelectorAll(".noUi-handle:not([aria-label])")) {
      const label = handle.closest(".widget-slider")?.querySelector(".widget-label")?.textContent;
      if (label?.trim()) handle.ariaLabel = label;
    }
  };
  new MutationObserver(name).observe(app, { childList: true, subtree: true });
}

// JupyterLab keeps Enter from committing a field, but leaving the field still does.
function commitOnEnter({ key, target }) {
  if (key !== "Enter" || !target.matches("input[data-action], .ncm-tau input[type=text]")) return;
  target.blur();
  target.focus();
}

// Resolves once the kernel has handled all that was sent so far, and the flag is down.
function settler(model, flag) {
  const waiting = new Map();
  model.on("msg:custom", ({ id }) => waiting.get(id)?.());
  const ping = () => new Promise((resolve) => {
    const id = Math.random();
    waiting.set(id, () => { waiting.delete(id); resolve(); });
    model.send({ kind: "ping", id });
  });
  const idle = () => new Promise((resolve) => {
    const check = () => {
      if (model.get(flag)) return;
      model.off(`change:${flag}`, check);
      resolve();
    };
    model.on(`change:${flag}`, check);
    check();
  });
  return async () => {
    do {
      await idle();
      await ping();
    } while (model.get(flag));
  };
}

async function render({ model, el }) {
  el.innerHTML = '<div class="ncm-tooltip ncm-explanation" role="tooltip" hidden></div>';
  const attach = () => {
    const app = el.closest(".ncm-app");
    if (!app) return void setTimeout(attach, 5);
    app.dataset.lmSuppressShortcuts = "true";
    app.settled = settler(model, "busy");
    app.repainted = settler(model, "repainting");
    explainTerms(app, el.firstChild);
    closeMenus(app);
    nameSliders(app);
    app.addEventListener("keydown", commitOnEnter);
    model.send({ kind: "ready" });
  };
  attach();
}

export default { render };
