// Tells Python what the address and the browser's storage hold, and stores what Python sends.

import { download, make, makeButton } from "./download.js";
import { watchHeartbeat } from "./heartbeat.js";
import { Store, workspaceFile } from "./store.js";

const CHUNK_BYTES = 2_000_000; // The server drops a websocket message of 10 MB.
const NOTICE_MS = 10_000;

function noticeBoard(el) {
  let timer = null;
  const clear = () => el.replaceChildren();
  function show(text, buttons = [], { lasting = false } = {}) {
    const close = makeButton("×", clear, "ncm-quiet");
    close.ariaLabel = "Dismiss";
    const notice = { className: "ncm-notice", role: lasting ? "alert" : "status" };
    el.replaceChildren(make("div", notice, make("span", {}, text), ...buttons, close));
    clearTimeout(timer);
    if (!lasting) timer = setTimeout(clear, NOTICE_MS);
  }
  return { show, clear };
}

function start(model, el, app, signal) {
  const facts = model.get("facts");
  const store = new Store(facts);
  const notices = noticeBoard(el);
  const currentLink = () => (location.hash.startsWith(facts.mark) ? location.hash : "");
  // A link leaves the address once its work is stored, so that a reload keeps the edits made since.
  const dropLink = () => {
    if (currentLink()) history.replaceState(history.state, "", location.href.split("#")[0]);
  };
  let work = null;
  let isLinkOpen = false;
  let hasWarned = false;
  let queue = Promise.resolve();

  function keep(settings, buffer) {
    const data = buffer?.buffer.slice(buffer.byteOffset, buffer.byteOffset + buffer.byteLength);
    if (!data && !work) return; // This view came after the data, which is on its way again.
    const [kept, linked] = [(work = { settings, data: data ?? work.data }), isLinkOpen];
    isLinkOpen = false;
    queue = queue.then(() => store.keep(kept)).then(
      () => linked && dropLink(),
      (error) => {
        const text = `This browser will not store your work (${error.name}), so a reload would `
          + "lose it. Use Save.";
        if (!hasWarned) notices.show(text, [], { lasting: true });
        hasWarned = true;
      },
    );
  }

  function reportDeadKernel() {
    const isApp = Boolean(document.body.dataset.voila);
    const reload = () => queue.then(() => location.reload());
    const save = async () => download("ncmviz.json", await workspaceFile(work));
    const buttons = [
      isApp && makeButton("Reload", reload, "ncm-primary"),
      work && makeButton("Save my work", save),
      isApp && work && makeButton("Start afresh", () => { store.forget(); reload(); }),
    ];
    const remedy = isApp ? "Reload the page" : "Unless it is busy, restart it and run the cell again";
    const text = `The kernel has stopped answering. ${remedy}${work ? ": your work is kept" : ""}.`;
    notices.show(text, buttons.filter(Boolean), { lasting: true });
  }

  const heard = watchHeartbeat(model, app, signal, (isAlive) => (isAlive ? notices.clear() : reportDeadKernel()));

  function receive({ kind, settings }, buffers) {
    heard();
    if (kind === "keep") keep(settings, buffers[0]);
    if (kind === "linked") isLinkOpen = true;
    if (kind === "refused") dropLink();
    if (kind === "restored") {
      const afresh = () => { model.send({ kind: "afresh" }); notices.clear(); };
      notices.show("Your work is as you left it.", [makeButton("Start afresh", afresh)]);
    }
  }
  model.on("msg:custom", receive);
  signal.addEventListener("abort", () => model.off("msg:custom", receive));
  addEventListener("hashchange", () => {
    if (currentLink()) model.send({ kind: "link", link: currentLink() });
  }, { signal });

  store.recall()
    .catch((error) => {
      notices.show(`Earlier work cannot be brought back: ${error.message}`);
      return null;
    })
    .then((stored) => {
      work = stored;
      for (let at = 0; at < (stored?.data.byteLength ?? 0); at += CHUNK_BYTES) {
        model.send({ kind: "data" }, undefined, [stored.data.slice(at, at + CHUNK_BYTES)]);
      }
      model.send({ kind: "found", link: currentLink(), settings: stored?.settings ?? "" });
    });
}

function render({ model, el }) {
  const life = new AbortController();
  const attach = () => {
    const app = el.closest(".ncm-app");
    if (app) start(model, el, app, life.signal);
    else if (!life.signal.aborted) setTimeout(attach, 5);
  };
  attach();
  return () => life.abort();
}

export default { render };
