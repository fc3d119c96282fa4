// One tab's work. The settings are small and change often, so they go in sessionStorage, which
// belongs to the tab. The data may be large, so it goes in IndexedDB, under a key that they name.

const DAY_MS = 24 * 3600 * 1000;
const DAYS_KEPT = 14;

const finished = (request) => new Promise((resolve, reject) => {
  request.onsuccess = request.oncomplete = () => resolve(request.result);
  request.onerror = request.onabort = () => reject(request.error);
});

export class Store {
  constructor({ start, kernel, notebook }) {
    // JupyterLab shows many notebooks in one tab. Voilà shows one, at its own address.
    const place = document.body.dataset.voila ? location.pathname : notebook;
    this.name = `ncmviz:${place}:${start}`;
    this.kernel = kernel;
    this.ownKey = null;
    this.touched = 0;
  }

  async objectStore(mode) {
    if (!this.database) {
      const request = indexedDB.open("ncmviz", 1);
      request.onupgradeneeded = () => {
        request.result.createObjectStore("data").createIndex("used", "used");
      };
      this.database = finished(request);
    }
    return (await this.database).transaction("data", mode).objectStore("data");
  }

  /** What an earlier kernel left. Running a cell again in the same kernel means a new start. */
  async recall() {
    const record = JSON.parse(sessionStorage.getItem(this.name));
    if (!record) return null;
    // A duplicated tab names the data of its original, which only the original may delete.
    if (performance.getEntriesByType("navigation")[0]?.type === "reload") this.ownKey = record.key;
    if (record.kernel === this.kernel) return null;
    const entry = await finished((await this.objectStore("readonly")).get(record.key));
    if (!entry) throw new Error("the browser has dropped its gene trees");
    return { settings: record.settings, data: entry.data, afresh: Boolean(record.afresh) };
  }

  /** The settings are written last, so that they never name data that is not there. */
  async keep({ settings, data }) {
    const stale = this.ownKey;
    if (data !== this.data || Date.now() - this.touched > DAY_MS) {
      const key = crypto.getRandomValues(new Uint32Array(3)).join("-");
      const objectStore = await this.objectStore("readwrite");
      objectStore.put({ data, used: Date.now() }, key);
      await finished(objectStore.transaction);
      Object.assign(this, { ownKey: key, data, touched: Date.now() });
    }
    const record = { settings, key: this.ownKey, kernel: this.kernel };
    sessionStorage.setItem(this.name, JSON.stringify(record));
    if (stale !== this.ownKey) await this.tidy(stale);
  }

  async tidy(stale) {
    const objectStore = await this.objectStore("readwrite");
    if (stale) objectStore.delete(stale);
    const old = IDBKeyRange.upperBound(Date.now() - DAYS_KEPT * DAY_MS);
    for (const key of await finished(objectStore.index("used").getAllKeys(old))) objectStore.delete(key);
  }

  /** The next page opens with what the app was started with, and has this work under Undo. */
  setAside() {
    const record = JSON.parse(sessionStorage.getItem(this.name));
    if (record) sessionStorage.setItem(this.name, JSON.stringify({ ...record, afresh: true }));
  }
}

/** The work as a workspace file, made without the kernel. */
export async function workspaceFile({ settings, data }) {
  const text = new Blob([data]).stream().pipeThrough(new DecompressionStream("deflate"));
  const parts = [settings.slice(0, -1), ', "data": ', await new Response(text).blob(), "}\n"];
  return new Blob(parts, { type: "application/json" });
}
