// Mouse, finger, keys and buttons all end in the same few commands of the editor.

import { apart } from "./geometry.js";

const KEYS = {
  a: "add",
  s: "species",
  m: "tail",
  h: "head",
  r: "reverse",
  l: "length",
  g: "gamma",
  v: "values",
  t: "scale",
  "?": "help",
  f2: "rename",
  enter: "confirm",
  escape: "cancel",
  delete: "erase",
  backspace: "erase",
  arrowleft: "previous",
  arrowright: "next",
  arrowup: "up",
  arrowdown: "down",
};

const DRAG_PIXELS = 5;

export function listenToPointer(editor) {
  const { canvas } = editor;
  const { stage } = editor.controls;
  const grabAt = (event) => canvas.grab(event, event.pointerType === "touch");
  const aimAt = (event) => editor.aim(canvas.point(event), event.pointerType === "touch" ? 26 : 18);
  let press = null;

  stage.addEventListener("pointerdown", (event) => {
    if (event.button !== 0 || !event.isPrimary) return;
    stage.focus({ preventScroll: true });
    stage.setPointerCapture(event.pointerId);
    const { revision } = editor.scene;
    press = { grab: grabAt(event), at: [event.clientX, event.clientY], revision, dragged: false };
    if (editor.move) aimAt(event);
  });

  stage.addEventListener("pointermove", (event) => {
    if (!event.isPrimary) return;
    const far = press && apart(press.at, [event.clientX, event.clientY]) > DRAG_PIXELS;
    if (far && !press.dragged && press.revision === editor.scene.revision) {
      press.dragged = true;
      const isChoosing = editor.move && editor.move.kind !== "source";
      if (press.grab && !isChoosing) {
        const { move, edge, at } = press.grab;
        editor.begin(editor.move ? "add" : move, edge, at);
      }
    }
    if (editor.move) aimAt(event);
    else if (!press) editor.hover(grabAt(event));
  });

  stage.addEventListener("pointerup", (event) => {
    if (!press || !event.isPrimary) return;
    const { grab, dragged, revision } = press;
    press = null;
    if (revision !== editor.scene.revision) return;
    if (editor.move) {
      aimAt(event);
      editor.finish();
    } else if (!dragged) editor.select(grab ? grab.edge : null);
  });

  stage.addEventListener("pointercancel", () => {
    if (press?.dragged && editor.move) editor.run("cancel");
    press = null;
  });
  stage.addEventListener("pointerleave", () => editor.hover(null));
  stage.addEventListener("dblclick", () => {
    if (editor.edge?.species) editor.run("rename");
  });

  // A finger on the network edits it, and anywhere else it scrolls the page.
  const holdStill = (event) => {
    if (press?.grab || editor.move) event.preventDefault();
  };
  stage.addEventListener("touchstart", holdStill, { passive: false });
}

function historyCommand({ key, shiftKey }) {
  return { z: shiftKey ? "redo" : "undo", y: "redo" }[key.toLowerCase()];
}

/** Undo works from anywhere in the app, but for text fields, which have their own. */
export function listenToUndo(editor, root, signal) {
  document.addEventListener("keydown", (event) => {
    const { target } = event;
    const command = (event.ctrlKey || event.metaKey) && !event.altKey && historyCommand(event);
    const isInApp = root.closest(".ncm-app")?.contains(target) || target.matches("body[data-voila]");
    if (!command || !isInApp || target.matches("textarea, input:not([type=range], [type=checkbox])")) return;
    event.preventDefault();
    editor.run(command);
  }, { signal });
}

export function listenToKeys(editor, root) {
  root.addEventListener("keydown", (event) => {
    const key = event.key.toLowerCase();
    const field = event.target.dataset.field;
    let command = KEYS[key];
    if (event.altKey || event.isComposing) return;
    if (field) {
      if (key === "escape") command = field === "name" ? "cancel" : "discard";
      else if (key === "enter") command = field === "name" ? "confirm" : "leave";
      else return;
    } else if (event.ctrlKey || event.metaKey) {
      command = historyCommand(event);
    } else if (key === "enter" && event.target.matches("button")) return;
    if (!command) return;
    event.preventDefault();
    event.stopPropagation();
    editor.run(command);
  });
}

export function listenToControls(editor, root) {
  root.addEventListener("click", (event) => {
    const command = event.target.closest("[data-command]")?.dataset.command;
    // The second half of a double click would reverse the arrow again, or hit the next button.
    if (event.detail > 1 && ["reverse", "delete", "remove"].includes(command)) return;
    if (command) editor.run(command);
  });
  for (const name of ["length", "gamma"]) {
    const input = editor.controls.field(name);
    input.addEventListener("change", () => {
      if (editor.edge && input.value !== editor.edge[name]) {
        editor.request(name, { edge: editor.selected, text: input.value });
      }
    });
  }
  // The focus ring and the hints about keys are for those who are using keys.
  const note = (byKeyboard) => () => {
    if (editor.byKeyboard === byKeyboard) return;
    editor.byKeyboard = byKeyboard;
    editor.refresh();
  };
  for (const type of ["keydown", "keyup"]) root.addEventListener(type, note(true), true);
  root.addEventListener("pointerdown", note(false), true);
  root.addEventListener("focusout", (event) => {
    if (event.relatedTarget && !root.contains(event.relatedTarget)) note(false)();
  });
}
