// Tie an editor to its widget's model.

import { Editor } from "./editor.js";
import { listenToControls, listenToKeys, listenToPointer, listenToUndo } from "./input.js";

function render({ model, el }) {
  const root = el.appendChild(document.createElement("div"));
  root.className = "ncm-editor";
  root.dataset.lmSuppressShortcuts = "true"; // or JupyterLab would take the keys
  el.style.width = "100%";
  const life = new AbortController();
  let editor = null;

  // The widget can reach the page before its first network does.
  const load = () => {
    if (!model.get("scene").edges) return;
    if (!editor) {
      editor = new Editor(model, root);
      listenToPointer(editor);
      listenToKeys(editor, root);
      listenToUndo(editor, root, life.signal);
      listenToControls(editor, root);
    }
    editor.load(model.get("scene"));
  };
  model.on("change:scene", load);
  model.on("change:selection", () => editor?.showSelection(model.get("selection")));
  for (const name of ["can_undo", "can_redo", "show_values", "to_scale"]) {
    model.on(`change:${name}`, () => editor?.refresh());
  }
  model.on("msg:custom", ({ text, refused }) => {
    editor?.tell(text, refused);
    editor?.controls.fill(editor.edge, { evenIfFocused: false });
    editor?.refresh();
  });
  load();
  return () => {
    life.abort();
    editor?.canvas.stopSliding();
  };
}

export default { render };
