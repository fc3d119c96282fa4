// The editor's markup and words. User text reaches the page only through `textContent` and `value`.

const icon = (path) => `<svg viewBox="0 0 16 16" aria-hidden="true"><path d="${path}"/></svg>`;
const button = (command, content, title, extra = "") =>
  `<button type="button" data-command="${command}" title="${title}" ${extra}>${content}</button>`;
const field = (name, label, title) =>
  `<label title="${title}">${label}<input data-field="${name}" inputmode="decimal"
   placeholder="none" autocomplete="off"></label>`;

const HELP = [
  ["Add a reticulation", "Drag from edge to edge", "A"],
  ["Move a subtree", "Drag its node or name", "M"],
  ["Move an arrow’s tail, head", "Drag that end", "M H"],
  ["Select an edge", "Click it", "← → ↑ ↓"],
  ["Reverse, delete an arrow", "Select it first", "R Del"],
  ["Add, remove a species", "Select its edge first", "S Del"],
  ["Rename a species", "Double-click its name", "F2"],
  ["Type a length, γ", "Select an edge first", "L G"],
  ["Show them; draw to scale", "", "V T"],
  ["Finish, cancel a move", "Let go on, off an edge", "Enter Esc"],
  ["Undo, redo", "", "Ctrl+Z Ctrl+Y"],
].map(([what, how, keys]) => {
  const caps = keys.replace(/\S+/g, "<kbd>$&</kbd>");
  return `<tr><th scope="row">${what}</th><td>${how}</td><td>${caps}</td></tr>`;
});

const MARKUP = `
<div class="ncm-editor-bar" role="group" aria-label="Editing tools">
  ${button("undo", icon("M6 3 2.5 6.5 6 10M2.5 6.5H10a3.5 3.5 0 0 1 0 7H7"), "Undo (Ctrl+Z)", 'aria-label="Undo"')}
  ${button("redo", icon("m10 3 3.5 3.5L10 10m3.5-3.5H6a3.5 3.5 0 0 0 0 7h3"), "Redo (Ctrl+Y)", 'aria-label="Redo"')}
  ${button("add", `${icon("M8 3v10M3 8h10")}Reticulation`, "Add gene flow from one edge to another (A)", 'aria-label="Add reticulation"')}
  ${button("species", `${icon("M8 3v10M3 8h10")}Species`, "Add a species (S)", 'aria-label="Add species"')}
  ${button("values", "Lengths, γ", "Show lengths and γ (V). NCM and MDC ignore them; the common mechanism uses them.")}
  ${button("help", "?", "Gestures and keys (?)", 'aria-label="Gestures and keys"')}
</div>
<div class="ncm-editor-stage">
  <div class="ncm-editor-canvas" tabindex="0" role="application" aria-roledescription="network editor"><svg></svg></div>
  ${button("scale", "To scale", "Make each edge as tall as its length (T)")}
  <p class="ncm-editor-idle">Dashed arrows add no displayed tree: here they cannot be told from a longer branch.</p>
  <div class="ncm-editor-help"><table>${HELP.join("")}</table></div>
</div>
<div class="ncm-editor-context">
  <p data-row="summary"></p>
  <div data-row="edge" role="group" aria-label="Selected edge">
    ${button("reverse", "Reverse", "Turn this arrow round (R)")}
    ${button("delete", "Delete", "Delete this arrow (Del)")}
    ${button("tail", "Move", "Attach its upper end to another edge (M)")}
    ${button("head", "Move head", "Point this arrow at another edge (H)")}
    ${button("rename", "Rename", "Rename this species (F2)")}
    ${button("remove", "Remove", "Remove this species (Del)")}
    ${field("length", "Length", "In coalescent units (L). NCM and MDC ignore it.")}
    ${field("gamma", "γ", "The share of lineages that take this arrow (G). NCM and MDC ignore it.")}
  </div>
  <div data-row="name">
    <label>Name<input data-field="name" autocomplete="off" spellcheck="false"></label>
    ${button("confirm", "OK", "Use this name (Enter)")}
    ${button("cancel", "Cancel", "Leave the network as it is (Esc)")}
  </div>
  <div data-row="move"><p></p>${button("cancel", "Cancel", "Leave the network as it is (Esc)")}</div>
</div>
<p class="ncm-editor-status" role="status"><span></span><span class="ncm-editor-spoken"></span></p>`;

export const MOVES = {
  source: { title: "Adding a reticulation", aim: "that genes flow from" },
  add: { title: "Adding a reticulation", aim: "that genes flow into" },
  tail: { title: "Moving an edge", aim: "to attach it to" },
  head: { title: "Moving an arrowhead", aim: "to point it at" },
  species: { title: "Adding a species", aim: "that the new species branches from" },
};

const IDLE_HINT =
  "Drag from one edge to another to add a reticulation, or drag a node to move it. " +
  "Click an edge for more.";
export const CLASSES =
  "Level: the most reticulations in one tangle of cycles. Tree-child: every ancestor has a child " +
  "that is no reticulation. Stack-free: no reticulation directly above another. A displayed tree " +
  "is what remains when each reticulation keeps one parent.";
export const KEYBOARD_HINT = "The arrow keys select an edge. Press ? for all the keys.";

function hoverHint(grab, edge) {
  if (grab.move === "add") return `${edge.name}. Drag to another edge to add a reticulation.`;
  if (edge.arrow) return `${edge.name}. Drag to move its ${grab.move}.`;
  if (edge.species) return `Drag ${edge.species} to another edge, or double-click to rename it.`;
  return `${edge.name}. Drag this node to move the whole subtree.`;
}

/** The status line's text and manner: what went wrong, or else what to do next. */
export function statusOf({ move, notice, naming, hovered, edge, scene, byKeyboard }) {
  if (move) {
    const reason = move.reasons[move.target];
    if (reason && move.target !== move.edge) return [reason, { refused: true }];
    const target = !reason && scene.edges[move.target];
    if (target) return [`${target.name}.${byKeyboard ? " Press Enter to choose it." : ""}`, {}];
    const keys = byKeyboard ? ", with the arrow keys and Enter" : "";
    return [`Choose the lit edge ${MOVES[move.kind].aim}${keys}. Esc cancels.`, {}];
  }
  if (notice) return [notice.text, notice];
  if (naming) return ["Type the species’ name, then press Enter.", {}];
  if (hovered) return [hoverHint(hovered, scene.edges[hovered.edge]), {}];
  if (edge?.idle) return [`${edge.name}. It cannot be told from a longer branch here.`, {}];
  if (edge) return [`${edge.name}.`, {}];
  return [byKeyboard ? KEYBOARD_HINT : IDLE_HINT, { spoken: scene.summary }];
}

export class Controls {
  constructor(root) {
    root.innerHTML = MARKUP;
    this.find = (selector) => root.querySelector(selector);
    this.rows = root.querySelectorAll("[data-row]");
    this.stage = this.find(".ncm-editor-canvas");
  }

  button(command) {
    return this.find(`[data-command="${command}"]`);
  }

  field(name) {
    return this.find(`[data-field="${name}"]`);
  }

  /** Rewriting unchanged text would make a screen reader repeat it. */
  write(selector, text) {
    const element = this.find(selector);
    if (element.textContent !== text) element.textContent = text;
  }

  showRow(name) {
    for (const row of this.rows) row.hidden = row.dataset.row !== name;
  }

  /** Offer what can be done to this edge. */
  offer(edge) {
    const isStem = edge.parent < 0;
    for (const command of ["reverse", "delete", "head"]) this.button(command).hidden = !edge.arrow;
    for (const command of ["rename", "remove"]) this.button(command).hidden = !edge.species;
    this.button("tail").textContent = edge.arrow ? "Move tail" : "Move";
    this.button("reverse").setAttribute("aria-disabled", Boolean(edge.irreversible));
    this.field("gamma").parentElement.hidden = !edge.arrow;
    this.button("tail").hidden = this.field("length").parentElement.hidden = isStem;
  }

  /** Fill in an edge's numbers, other than one that is being typed. */
  fill(edge, { evenIfFocused }) {
    for (const name of ["length", "gamma"]) {
      const input = this.field(name);
      if (evenIfFocused || !input.matches(":focus")) input.value = edge?.[name] ?? "";
    }
  }

  say(text, { refused = false, spoken = "" }) {
    const status = this.find(".ncm-editor-status");
    status.classList.toggle("ncm-is-refused", refused);
    status.title = text;
    this.write(".ncm-editor-status span", text);
    this.write(".ncm-editor-spoken", spoken);
  }
}
