// Shows HTML from Python, and reports clicks and changes on elements that have a data-action.

const FIELD = "input, select, textarea";
const FOCUSABLE = `:is(${FIELD}, button, summary, a[href], [tabindex]):not(:disabled)`;

// The same control if it is still there, then one like it, then whatever took its place.
function successor(el, { action, value }, place) {
  const controls = [...el.querySelectorAll(FOCUSABLE)];
  const alike = controls.filter(({ dataset }) => action && dataset.action === action);
  return alike.find(({ dataset }) => dataset.value === value)
    ?? alike[0]
    ?? controls[Math.min(place, controls.length - 1)]
    ?? el.closest(".ncm-panel, .ncm-app");
}

// A field that is being typed in stays, unless Python has something else to put there.
function isBeingTyped(node, part) {
  if (node !== document.activeElement || node.dataset.used !== "typing") return false;
  const untouched = node.cloneNode(true);
  delete untouched.dataset.used;
  return untouched.isEqualNode(part);
}

// Replaces only what differs, since drawings and fields are slow to lay out again.
function mend(old, fresh) {
  const parts = [...fresh.childNodes];
  if (old.childNodes.length !== parts.length) return old.replaceChildren(...parts);
  [...old.childNodes].forEach((node, index) => {
    const part = parts[index];
    if (node.isEqualNode(part) || isBeingTyped(node, part)) return;
    const isAlike = node.cloneNode(false).isEqualNode(part.cloneNode(false));
    if (isAlike && !node.matches?.(FIELD)) mend(node, part);
    else node.replaceWith(part);
  });
}

function render({ model, el }) {
  function show() {
    const focused = document.activeElement;
    const place = [...el.querySelectorAll(FOCUSABLE)].indexOf(focused);
    const fresh = Object.assign(document.createElement("div"), { innerHTML: model.get("html") });
    mend(el, fresh);
    if (place < 0 || el.contains(document.activeElement)) return;
    const next = successor(el, focused.dataset, place);
    if (!next.matches(FOCUSABLE)) next.tabIndex = -1;
    next.focus({ preventScroll: true });
  }

  function report(target, value) {
    const typed = target.matches("textarea, input:not([type=checkbox], [type=radio])");
    model.send({ action: target.dataset.action, value: String(value ?? ""), offered: !typed });
  }

  // Once used, a field differs from any new HTML, which is meant to replace what the user typed.
  el.addEventListener("input", ({ target }) => { target.dataset.used = "typing"; });
  el.addEventListener("click", (event) => {
    const target = event.target.closest("[data-action]");
    if (!target || target.matches(FIELD)) return;
    const menu = target.closest(".ncm-menu");
    menu?.removeAttribute("open");
    menu?.querySelector("summary").focus();
    report(target, target.dataset.value);
  });
  el.addEventListener("change", ({ target }) => {
    target.dataset.used = "entered";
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
  model.on("msg:custom", ({ kind }) => kind === "top" && el.scrollTo(0, 0));
  show();
}

export default { render };
