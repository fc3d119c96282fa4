// Sends files to Python one acknowledged chunk at a time, with a progress bar.

const CHUNK_BYTES = 2 ** 21;
const REPLY_MS = 60_000;

const STATUS = `
  <div class="ncm-progress" hidden>
    <label>Uploading… <progress></progress></label>
    <button type="button" class="ncm-button">Cancel</button>
  </div>
  <div class="ncm-problem" role="alert" hidden>
    <span></span><button type="button" class="ncm-button ncm-quiet" title="Dismiss">×</button>
  </div>`;
const CHOOSE = `
  <button type="button" class="ncm-button ncm-choose"></button><input type="file" multiple hidden>`;
const ROOMY = `
  <div class="ncm-drop">
    <div class="ncm-row">
      ${CHOOSE}
      <button type="button" class="ncm-button ncm-choose">Choose a folder…</button>
      <input type="file" webkitdirectory hidden>
    </div>
    <div class="ncm-note"></div>
  </div>
  <div class="ncm-paste">
    <textarea spellcheck="false" aria-label="Gene trees to paste"
      placeholder="Or paste trees:&#10;((A,B),(C,D));&#10;(A,(D,(B,C)));"></textarea>
    <button type="button" class="ncm-button" disabled>Load</button>
  </div>`;

// The files under a dropped entry, as [name, file].
async function filesUnder(entry) {
  if (entry.isFile) {
    return [[entry.fullPath.slice(1), await new Promise((...ends) => entry.file(...ends))]];
  }
  const [reader, found] = [entry.createReader(), []];
  for (;;) {
    const batch = await new Promise((...ends) => reader.readEntries(...ends));
    if (!batch.length) return found.flat();
    found.push(...await Promise.all(batch.map(filesUnder)));
  }
}

async function dropped({ items }) {
  const lists = [...items].filter(({ kind }) => kind === "file").map((item) => {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    return entry ? filesUnder(entry) : [[file.name, file]];
  });
  return (await Promise.all(lists)).flat();
}

function asker(model) {
  const waiting = new Map();
  model.on("msg:custom", (reply) => waiting.get(reply.id)?.(reply));
  return (message, buffers) => new Promise((resolve, reject) => {
    const id = Math.random();
    const answer = (reply) => {
      clearTimeout(timer);
      waiting.delete(id);
      if (reply.problem) reject(new Error(reply.problem));
      else resolve(reply);
    };
    const problem = "The server does not answer. Check the connection, and try again.";
    const timer = setTimeout(answer, REPLY_MS, { problem });
    waiting.set(id, answer);
    model.send({ ...message, id }, undefined, buffers);
  });
}

function render({ model, el }) {
  el.innerHTML = (model.get("roomy") ? ROOMY : CHOOSE) + STATUS;
  const [status, problem] = [el.querySelector(".ncm-progress"), el.querySelector(".ncm-problem")];
  const bar = status.querySelector("progress");
  const ask = asker(model);
  let current = null;

  async function transfer(named, run) {
    // One file too many is enough for Python to refuse, and keeps the message small.
    const files = named.slice(0, model.get("most_files") + 1).map(([name, f]) => [name, f.size]);
    const { wanted } = await ask({ kind: "begin", files });
    const whole = new Blob(named.filter((_, index) => wanted[index]).map(([, file]) => file));
    status.hidden = whole.size <= CHUNK_BYTES;
    for (let start = 0; start < whole.size && current === run; start += CHUNK_BYTES) {
      bar.value = start / whole.size;
      const chunk = await whole.slice(start, start + CHUNK_BYTES).arrayBuffer();
      if (current === run) await ask({ kind: "chunk" }, [chunk]);
    }
    if (current === run) await ask({ kind: "end" });
  }

  async function upload(pending) {
    const run = current = {};
    problem.hidden = true;
    el.ariaBusy = "true";
    try {
      const named = await pending;
      if (named.length && current === run) await transfer(named, run);
    } catch (error) {
      if (current === run) {
        problem.firstElementChild.textContent = error.message;
        problem.hidden = false;
      }
    }
    if (current === run) stop();
  }

  function stop() {
    [current, status.hidden, el.ariaBusy] = [null, true, null];
  }

  status.querySelector("button").onclick = () => {
    stop();
    model.send({ kind: "cancel", id: 0 });
  };
  problem.querySelector("button").onclick = () => { problem.hidden = true; };
  for (const choose of el.querySelectorAll(".ncm-choose")) {
    const input = choose.nextElementSibling;
    choose.onclick = () => input.click();
    input.onchange = () => {
      upload([...input.files].map((file) => [file.webkitRelativePath || file.name, file]));
      input.value = "";  // so that the same file can be chosen again
    };
  }
  const first = el.querySelector(".ncm-choose");
  first.textContent = model.get("label");
  if (!model.get("roomy")) {
    first.title = model.get("hint");
    return;
  }

  first.classList.add("ncm-primary");
  el.querySelector(".ncm-note").textContent = model.get("hint");
  const [area, load] = el.querySelector(".ncm-paste").children;
  area.oninput = () => { load.disabled = !area.value.trim(); };
  load.onclick = () => upload([["Pasted text", new Blob([area.value])]]);
  el.ondragover = (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    event.stopPropagation();  // JupyterLab would take the drop
    el.classList.add("ncm-dragging");
  };
  el.ondragleave = () => el.classList.remove("ncm-dragging");
  el.ondrop = (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    el.classList.remove("ncm-dragging");
    upload(dropped(event.dataTransfer));
  };
}

export default { render };
