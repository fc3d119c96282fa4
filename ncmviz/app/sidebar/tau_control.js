// The sliders of τ and of the prior's mean. While the app repaints, further moves wait, and only
// the latest is sent.

import { keepDraft } from "./draft.js";

const PATIENCE_MS = 120;

const track = ({ end, ticks }, label) => `
  <div class="ncm-tau-track">
    <input type="range" min="0" max="${end}" aria-label="${label}">
    ${ticks.map(([at, text]) => `<span style="--at:${at}" aria-hidden="true">${text}</span>`).join("")}
  </div>`;

/** Ties a slider and its box to one field of the scene. The result shows the model's value. */
function connect(model, name, slider, field) {
  let sending = false;
  slider.addEventListener("input", async () => {
    if (sending) return;
    sending = true;
    let position;
    while (position !== slider.valueAsNumber) {
      position = slider.valueAsNumber;
      model.send({ name, position });
      const patience = new Promise((resolve) => setTimeout(resolve, PATIENCE_MS));
      await Promise.race([slider.closest(".ncm-app").repainted(), patience]);
    }
    sending = false;
  });
  // The stretch between the last number and ∞ is one value, so a key must cross it in one step.
  slider.addEventListener("keydown", ({ key }) => {
    if (["ArrowLeft", "ArrowDown"].includes(key) && model.get("shown")[name].text === "∞") {
      slider.value = Math.min(slider.valueAsNumber, model.get("fixed")[name].last + 1);
    }
  });
  const send = () => model.send({ name, text: field.value });
  field.addEventListener("change", send);
  model.on("change:shown", keepDraft(field, name, send));
  return ({ position, text }) => {
    if (!sending) slider.value = position;
    slider.setAttribute("aria-valuetext", text);
    field.value = text;
  };
}

function render({ model, el }) {
  const { tau, prior_mean: mean, terms } = model.get("fixed");
  el.innerHTML = `
    <div class="ncm-tau-meaning ncm-note">The longest branch that NCM expects</div>
    <span class="ncm-tau-name">${terms["τ"]}</span>
    ${track(tau, "τ, the cut-off of the prior")}
    <input type="text" aria-label="τ as a number, or inf" spellcheck="false">
    <button type="button" class="ncm-tau-prior" aria-expanded="false"
      title="NCM's prior on branch lengths. Click to change its mean"><span></span><small>prior</small></button>
    <div class="ncm-tau-mean" hidden>
      <span>${terms["prior mean"]}</span>
      ${track(mean, "The prior's mean")}
      <input type="text" aria-label="The prior's mean as a number" spellcheck="false">
      <button type="button" class="ncm-button" title="Find the mean that makes the gene trees likeliest">Fit</button>
      <div class="ncm-note" role="status"></div>
    </div>
    <div class="ncm-tau-problem" role="alert"></div>`;
  const inputs = [...el.querySelectorAll("input")];
  const showTau = connect(model, "tau", ...inputs.slice(0, 2));
  const showMean = connect(model, "prior_mean", ...inputs.slice(2));
  const [toggle, fit] = el.querySelectorAll("button");
  const fold = el.querySelector(".ncm-tau-mean");
  const unfold = (isOpen) => {
    fold.hidden = !isOpen;
    toggle.ariaExpanded = String(isOpen);
  };
  toggle.addEventListener("click", () => unfold(fold.hidden));
  fit.addEventListener("click", () => model.send({ fit: true }));

  function show() {
    const shown = model.get("shown");
    showTau(shown.tau);
    showMean(shown.prior_mean);
    toggle.firstChild.innerHTML = shown.prior;
    // A mean other than the paper's changes every score, so it is never out of sight.
    toggle.lastChild.textContent = shown.prior_mean.text === "1" ? "prior" : `mean ${shown.prior_mean.text}`;
    fold.lastElementChild.textContent = shown.remark;
    el.querySelector(".ncm-tau-problem").textContent = shown.problem;
  }
  model.on("change:shown", show);
  show();
}

export default { render };
