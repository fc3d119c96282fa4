// A page of the manual, which a link can open at a heading.

import htmlView from "../widgets/html_view.js";

function render({ model, el }) {
  htmlView.render({ model, el });
  model.on("change:anchor", () => {
    const heading = el.querySelector(`[data-anchor="${CSS.escape(model.get("anchor"))}"]`);
    if (!heading) return;
    // Not scrollIntoView, which would move the whole page too.
    heading.closest("article").scrollTop = heading.offsetTop;
    heading.tabIndex = -1;
    heading.focus({ preventScroll: true });
  });
}

export default { render };
