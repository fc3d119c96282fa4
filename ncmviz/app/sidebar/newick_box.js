// Sends the text once typing pauses, and shows the text of networks made in any other way.

import { keepDraft } from "./draft.js";

const PAUSE_MS = 250;

function render({ model, el }) {
  el.innerHTML = `
    <textarea rows="2" spellcheck="false" aria-label="The network in extended Newick"></textarea>
    <div role="alert"></div>
    <div class="ncm-note" role="status"></div>`;
  const [area, problem, notes] = el.children;
  let timer = null;

  function send() {
    clearTimeout(timer);
    timer = null;
    model.send({ text: area.value });
  }

  const dropDraft = keepDraft(area, "newick", send);
  area.value = model.get("text");
  area.addEventListener("input", ({ inputType }) => {
    clearTimeout(timer);
    if (inputType === "insertFromPaste") send();
    else timer = setTimeout(send, PAUSE_MS);
  });
  area.addEventListener("blur", () => timer && send());
  area.addEventListener("keydown", (event) => {
    if (event.key === "Escape") {
      clearTimeout(timer);
      timer = null;
      model.send({});
    }
    if (event.key !== "Enter") return;
    event.preventDefault();
    send();
  });
  model.on("msg:custom", ({ text, accepted }) => {
    if (!accepted) area.value = text;
    if (area.value === text) dropDraft();
  });
  model.on("change:notes", () => { notes.textContent = model.get("notes"); });
  model.on("change:problem", () => {
    problem.textContent = model.get("problem");
    area.setAttribute("aria-invalid", Boolean(problem.textContent));
  });
}

export default { render };
