// Reports the arrow keys pressed anywhere in the panel that holds this widget.

const OWNS_ARROWS = "input, select, textarea";

function render({ model, el }) {
  let panel = null;

  function report(event) {
    const modified = event.altKey || event.ctrlKey || event.metaKey || event.shiftKey;
    if (!event.key.startsWith("Arrow") || modified || event.target.matches(OWNS_ARROWS)) return;
    event.preventDefault();
    event.stopPropagation();
    model.send({ key: event.key });
    // A button may be about to be redrawn or disabled, which would drop the focus.
    panel.focus({ preventScroll: true });
  }

  // The widget has a width only while its panel is on screen.
  const observer = new ResizeObserver(([{ contentRect }]) => {
    if (!contentRect.width) return;
    if (!panel) {
      panel = el.closest(".ncm-panel");
      panel.tabIndex = -1;
      panel.dataset.lmSuppressShortcuts = "true";
      panel.addEventListener("keydown", report);
    }
    // Whoever came by mouse can use the keys at once. Keyboard users keep their place.
    const focused = document.activeElement;
    const inApp = focused === document.body || panel.closest(".ncm-app").contains(focused);
    if (inApp && !focused.matches(":focus-visible")) panel.focus({ preventScroll: true });
  });
  observer.observe(el);
  return () => {
    observer.disconnect();
    panel?.removeEventListener("keydown", report);
  };
}

export default { render };
