// A lesson's card: an HTML view that also has a form, a Copy button and a download.

import { download } from "../saving/download.js";
import htmlView from "../widgets/html_view.js";

const DOUBLE_CLICK_MS = 700;
const DOUBLE_CLICK_PIXELS = 8;
const FIELD = "input, textarea";
const SHEETS = "ncmviz answers";

// The second click of a double click would land on the next step's button, and skip that step.
function dropSecondClicks(el) {
  let turn;
  el.addEventListener("click", (event) => {
    if (!event.detail) return; // From the keyboard
    const isSoon = turn && event.timeStamp - turn.timeStamp < DOUBLE_CLICK_MS;
    const isNear = turn && Math.hypot(event.x - turn.x, event.y - turn.y) < DOUBLE_CLICK_PIXELS;
    if (isNear && (isSoon || event.detail > 1)) {
      event.stopPropagation();
    } else {
      turn = event.target.closest('[data-action="next"]') && event;
    }
  }, { capture: true });
}

const storedSheets = () => JSON.parse(localStorage.getItem(SHEETS)) ?? {};

// An answer that is stored already came first, perhaps in another tab.
function storeSheets(sheets) {
  const stored = storedSheets();
  for (const [sheet, answers] of Object.entries(sheets)) stored[sheet] = { ...answers, ...stored[sheet] };
  if (Object.keys(sheets).length) localStorage.setItem(SHEETS, JSON.stringify(stored));
}

function render({ model, el }) {
  htmlView.render({ model, el });
  dropSecondClicks(el);

  // A half-written answer outlasts a repaint and a reload.
  const draftOf = (form) => form?.dataset.key && `ncmviz draft ${form.dataset.key}`;
  let shown, step;
  function restore() {
    const form = el.querySelector("form"), body = el.querySelector(".ncm-lesson-body");
    if (draftOf(form)) form.querySelector(FIELD).value = sessionStorage.getItem(draftOf(form)) ?? "";
    if (body?.dataset.key === shown) body?.querySelector(".ncm-lesson-status")?.scrollIntoView({ block: "nearest" });
    // The focus of a button that has gone must not pass to a term, whose tip would hide the verdict.
    if (body?.dataset.key !== shown && body?.querySelector(".ncm-term:focus")) body.focus({ preventScroll: true });
    // Under a card that stays in sight, a new step's view must start at its top.
    const main = el.closest(".ncm-main"), isStuck = main && getComputedStyle(el.parentElement).position === "sticky";
    if (body?.dataset.step !== step && isStuck && main.getBoundingClientRect().top < 0) main.scrollIntoView();
    [shown, step] = [body?.dataset.key, body?.dataset.step];
  }
  el.addEventListener("input", ({ target }) => {
    if (draftOf(target.form)) sessionStorage.setItem(draftOf(target.form), target.value);
  });
  el.addEventListener("submit", (event) => {
    event.preventDefault();
    const action = event.target.dataset.send, { value } = event.target.querySelector(FIELD);
    model.send({ action, value, stored: action === "name" ? storedSheets() : undefined });
  });
  el.addEventListener("click", ({ target }) => {
    if (!target.matches("[data-copy]")) return;
    el.querySelector("textarea").select();
    // Unlike navigator.clipboard, this works on a classroom's server without HTTPS.
    target.textContent = document.execCommand("copy") ? "Copied" : "Press Ctrl+C";
  });
  model.on("change:html", restore);
  const save = ({ name, text }) => download(name, new Blob([text], { type: "application/json" }));
  model.on("msg:custom", save);
  const store = () => storeSheets(model.get("sheets"));
  model.on("change:sheets", store);
  restore();
  store();
  return () => model.off("msg:custom", save);
}

export default { render };
