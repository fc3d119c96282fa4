// Text that the kernel has not accepted is in no workspace, so the tab keeps it over a reload.

/** Watches a field, and calls `send` if it brings a draft back. The result drops the draft. */
export function keepDraft(field, name, send) {
  if (!document.body.dataset.voila) return () => {};
  const key = `ncmviz-draft:${location.pathname}:${name}`;
  // A browser that refuses storage is reported where the work is stored.
  const stored = async (method, ...text) => sessionStorage[method](key, ...text);
  const keep = () => stored("setItem", field.value).catch(() => {});
  const isLink = Boolean(location.hash);
  field.addEventListener("input", keep);

  stored("getItem").then(async (draft) => {
    if (draft === null || isLink) return;
    while (!field.closest(".ncm-app")?.settled) await new Promise(requestAnimationFrame);
    await field.closest(".ncm-app").settled();
    if (field.matches(":focus")) return;
    field.value = draft;
    keep();
    send();
  }, () => {});
  return () => stored("removeItem").catch(() => {});
}
