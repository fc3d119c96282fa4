// The τ slider. While the app repaints, further moves wait, and only the latest is sent.

import { keepDraft } from "./draft.js";

const PATIENCE_MS = 120;

function render({ model, el }) {
  const { end, ticks, tau, prior } = model.get("fixed");
  el.innerHTML = `
    <span class="ncm-tau-name">${tau}</span>
    <div class="ncm-tau-track">
      <input type="range" min="0" max="${end}" aria-label="τ, the cut-off of the prior">
      ${ticks.map(([at, text]) => `<span style="--at:${at}" aria-hidden="true">${text}</span>`).join("")}
    </div>
    <input type="text" aria-label="τ as a number, or inf" spellcheck="false">
    <div class="ncm-tau-prior"><span></span>${prior}</div>
    <div class="ncm-tau-problem" role="alert"></div>`;
  const [slider, field] = el.querySelectorAll("input");
  let sending = false;

  function show() {
    const shown = model.get("shown");
    if (!sending) slider.value = shown.position;
    slider.setAttribute("aria-valuetext", shown.text);
    field.value = shown.text;
    el.querySelector(".ncm-tau-prior span").innerHTML = shown.prior;
    el.querySelector(".ncm-tau-problem").textContent = shown.problem;
  }

  slider.addEventListener("input", async () => {
    if (sending) return;
    sending = true;
    let position;
    while (position !== slider.valueAsNumber) {
      position = slider.valueAsNumber;
      model.send({ position });
      const patience = new Promise((resolve) => setTimeout(resolve, PATIENCE_MS));
      await Promise.race([el.closest(".ncm-app").settled(), patience]);
    }
    sending = false;
  });
  // The stretch between the last number and ∞ is one value, so a key must cross it in one step.
  slider.addEventListener("keydown", ({ key }) => {
    if (["ArrowLeft", "ArrowDown"].includes(key) && model.get("shown").text === "∞") {
      slider.value = Math.min(slider.valueAsNumber, model.get("fixed").last + 1);
    }
  });
  const send = () => model.send({ text: field.value });
  field.addEventListener("change", send);
  const dropDraft = keepDraft(field, "tau", send);
  model.on("change:shown", dropDraft);
  model.on("change:shown", show);
  show();
}

export default { render };
