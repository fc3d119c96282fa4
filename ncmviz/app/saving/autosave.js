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

// Asks for one of the page's scripts, since the page's own address would start a kernel.
async function isServerUp() {
  const { src } = document.querySelector("script[src*='/voila/']");
  const request = { method: "HEAD", cache: "no-store", signal: AbortSignal.timeout(3000) };
  const answer = await fetch(src, request).catch(() => null);
  return Boolean(answer) && ![424, 502, 503].includes(answer.status);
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

  const save = async () => download("ncmviz.json", await workspaceFile(work));
  let isDead = false;

  async function reportDeadKernel() {
    const isApp = Boolean(document.body.dataset.voila);
    const isGone = isApp && !(await isServerUp());
    if (!isDead) return;
    const reload = () => queue.then(() => location.reload());
    const afresh = () => queue.then(() => store.setAside()).then(reload);
    const isFinal = isGone && facts.launch; // A new Binder session has another address and storage.
    const launch = { href: facts.launch, target: "_blank", className: "ncm-button" };
    const buttons = [
      isApp && !isGone && makeButton("Reload", reload, "ncm-primary"),
      work && makeButton("Save my work", save, isGone ? "ncm-primary" : ""),
      isFinal ? make("a", launch, "Start a new session") : isGone && makeButton("Reload", reload),
      isApp && work && !isGone && makeButton("Start afresh", afresh),
    ];
    const kept = work ? ": your work is kept" : "";
    let text = `The kernel has stopped answering. Reload the page${kept}.`;
    if (!isApp) {
      text = `The kernel has stopped answering. Unless it is busy, restart it and run the cell again${kept}.`;
    } else if (isFinal) {
      text = `This session has ended.${work ? " Save your work, and open the file in a new session." : ""}`;
    } else if (isGone) {
      text = `The server has stopped. Start ncmviz again, then Reload${kept}.`;
    }
    notices.show(text, buttons.filter(Boolean), { lasting: true });
  }

  // The header's Save needs the kernel, so the stored work answers for it.
  app.addEventListener("click", (event) => {
    const isSave = event.target.closest(".ncm-export-menu button")?.textContent === "Save";
    if (!(isDead && isSave && work)) return;
    event.stopPropagation();
    save();
  }, { signal, capture: true });

  const heard = watchHeartbeat(model, app, signal, (isAlive) => {
    isDead = !isAlive;
    if (isAlive) notices.clear();
    else reportDeadKernel();
  });

  function receive({ kind, settings }, buffers) {
    heard();
    if (kind === "keep") keep(settings, buffers[0]);
    if (kind === "linked") isLinkOpen = true;
    if (kind === "refused") dropLink();
    if (kind === "offered") {
      const restore = () => { model.send({ kind: "restore" }); notices.clear(); };
      const text = "This is what the notebook's code asked for and has read. Your earlier work is set aside.";
      notices.show(text, [makeButton("Bring it back", restore)], { lasting: true });
    }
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
      const { settings = "", afresh = false } = stored ?? {};
      model.send({ kind: "found", link: currentLink(), settings, afresh });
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
