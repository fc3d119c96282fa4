// Shows HTML from Python, and reports clicks and changes on elements that have a data-action.

const FIELD = "input, select, textarea";

function render({ model, el }) {
  function show() {
    const focused = el.contains(document.activeElement) && document.activeElement.dataset;
    el.innerHTML = model.get("html");
    if (!focused?.action) return;
    const alike = [...el.querySelectorAll("[data-action]")]
      .filter(({ dataset }) => dataset.action === focused.action);
    (alike.find(({ dataset }) => dataset.value === focused.value) ?? alike[0])
      ?.focus({ preventScroll: true });
  }

  function report(target, value) {
    model.send({ action: target.dataset.action, value: String(value ?? "") });
  }

  el.addEventListener("click", (event) => {
    const target = event.target.closest("[data-action]");
    if (!target || target.matches(FIELD)) return;
    target.closest(".ncm-menu")?.removeAttribute("open");
    report(target, target.dataset.value);
  });
  el.addEventListener("change", ({ target }) => {
    if (!target.dataset.action) return;
    report(target, target.type === "checkbox" ? target.dataset.value : target.value);
  });
  el.addEventListener("keydown", (event) => {
    const { target, key } = event;
    if (key === "Enter" && target.matches(`[data-action]:not(button, ${FIELD})`)) {
      report(target, target.dataset.value);
    }
    const step = { ArrowLeft: "previousElementSibling", ArrowRight: "nextElementSibling" }[key];
    if (step && target.role === "tab") {
      target[step]?.focus();
      target[step]?.click();
    }
  });
  model.on("change:html", show);
  show();
}

export default { render };
