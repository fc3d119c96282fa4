// What the user is in the middle of doing. Edges are numbers in the scene that Python sent, and
// every request names that scene's revision, so a late gesture cannot hit a newer network.

import { Canvas } from "./canvas.js";
import { CLASSES, Controls, KEYBOARD_HINT, MOVES, statusOf } from "./controls.js";
import { edgesBelow, midpoint, nearestEdge, walk } from "./geometry.js";

const NOTICE_MS = 4000; // for so long, a notice outranks the hints that follow the pointer

export class Editor {
  /** A move that is waiting for its target: {kind, edge, anchor, reasons, target, landing}. */
  move = null;
  /** A name that is being typed: {action, edge}. */
  naming = null;
  hovered = null;
  notice = null;
  helping = false;
  byKeyboard = false;

  constructor(model, root) {
    this.model = model;
    this.selection = model.get("selection");
    this.controls = new Controls(root);
    this.canvas = new Canvas(this.controls.stage.firstElementChild);
  }

  get scene() {
    return this.canvas.scene;
  }

  get selected() {
    const { revision, edge } = this.selection;
    return revision === this.scene.revision ? edge : null;
  }

  get edge() {
    return this.scene.edges[this.selected];
  }

  load(scene) {
    const isNew = scene.revision !== this.scene?.revision;
    this.canvas.draw(scene);
    this.order = [...walk(scene.edges, scene.edges.length - 1)];
    if (isNew) {
      if (this.controls.find(".ncm-editor-context :focus")) this.focus();
      this.notice = null;
      if (this.move) this.refuse("The network changed meanwhile, so the move was dropped.");
      this.move = this.naming = this.hovered = null;
    }
    this.controls.fill(this.edge, { evenIfFocused: isNew });
    this.refresh();
  }

  focus() {
    this.controls.stage.focus({ preventScroll: true });
  }

  request(action, { edge = 0, target = edge, text = "" } = {}) {
    this.notice = null;
    this.model.send({ action, edge, target, text, revision: this.scene.revision });
  }

  tell(text, refused = false) {
    this.notice = { text, refused, since: performance.now() };
  }

  refuse(text) {
    this.tell(text, true);
  }

  select(edge) {
    this.naming = this.hovered = null;
    this.request("select", { edge });
    this.showSelection({ revision: this.scene.revision, edge });
  }

  showSelection(selection) {
    this.selection = selection;
    this.controls.fill(this.edge, { evenIfFocused: true });
    this.refresh();
  }

  hover(grab) {
    if (grab?.edge === this.hovered?.edge && grab?.move === this.hovered?.move) return;
    this.hovered = grab;
    if (performance.now() - this.notice?.since > NOTICE_MS) this.notice = null;
    this.refresh();
  }

  begin(kind, edge = null, anchor = null) {
    const { edges } = this.scene;
    const reasons = edges.map(() => null);
    for (const [reason, targets] of Object.entries(edges[edge]?.refusals[kind] ?? {})) {
      for (const target of targets) reasons[target] = reason;
    }
    this.notice = this.naming = this.hovered = this.move = null;
    this.helping = false;
    if (reasons.every(Boolean)) {
      const distinct = new Set(reasons);
      this.refuse(distinct.size === 1 ? reasons[0] : "There is no other place for it to go.");
    } else {
      const path = edges[edge]?.path;
      const fixed = path && { add: anchor ?? midpoint(path), head: path[0], tail: path.at(-1) };
      this.move = { kind, edge, reasons, anchor: fixed?.[kind], target: null, landing: null };
    }
    this.refresh();
  }

  aim(point, reach) {
    const hit = nearestEdge(this.scene.edges, point, reach);
    Object.assign(this.move, { target: hit ? hit.edge : null, landing: hit ? hit.at : point });
    this.refresh();
  }

  finish() {
    const { kind, edge, target, landing, reasons } = this.move;
    this.move = null;
    if (target === null) this.tell("No edge was chosen, so nothing changed.");
    else if (reasons[target]) this.refuse(reasons[target]);
    else if (kind === "source") this.begin("add", target, landing);
    else if (kind === "species") this.askName("species", target, this.scene.new_name);
    else this.request(kind, { edge, target });
    this.refresh();
  }

  askName(action, edge, suggestion) {
    this.naming = { action, edge };
    this.refresh();
    const input = this.controls.field("name");
    input.value = suggestion;
    input.focus({ preventScroll: true });
    input.select();
  }

  /** Take the selection, or a move's target, to another edge. */
  step(direction) {
    const { edges } = this.scene;
    const { move } = this;
    const stops = this.order.filter((edge) => !move?.reasons[edge]);
    const from = move ? move.target : this.selected;
    const place = stops.indexOf(from);
    const forwards = direction === "next" || direction === "down";
    let to = stops.at(forwards ? (place + 1) % stops.length : Math.max(place, 0) - 1);
    if (!move && place >= 0 && direction === "up") {
      to = stops.find((edge) => edges[edge].child === edges[from].parent) ?? from;
    } else if (!move && place >= 0 && direction === "down") {
      to = edgesBelow(edges, edges[from].child)[0] ?? from;
    }
    if (move) Object.assign(move, { target: to, landing: midpoint(edges[to].path) });
    else this.select(to);
  }

  run(command) {
    const { edge, selected, controls, model } = this;
    const needs = (holds, what, act) => (holds ? act() : this.refuse(`Select ${what} first.`));
    const ask = (action) => this.request(action, { edge: selected });
    const type = (name) => {
      controls.field(name).focus();
      controls.field(name).select();
    };
    const commands = {
      undo: () => model.get("can_undo") && this.request("undo"),
      redo: () => model.get("can_redo") && this.request("redo"),
      add: () => (edge ? this.begin("add", selected) : this.begin("source")),
      species: () =>
        edge ? this.askName("species", selected, this.scene.new_name) : this.begin("species"),
      tail: () => needs(edge, "an edge", () => this.begin("tail", selected)),
      head: () => needs(edge?.arrow, "an arrow", () => this.begin("head", selected)),
      reverse: () => needs(edge?.arrow, "an arrow", () => ask("reverse")),
      delete: () => ask("delete"),
      remove: () => ask("remove"),
      erase: () =>
        needs(edge?.arrow || edge?.species, "an arrow or a species", () =>
          ask(edge.arrow ? "delete" : "remove"),
        ),
      rename: () =>
        needs(edge?.species, "a species", () => this.askName("rename", selected, edge.species)),
      length: () => needs(edge?.parent >= 0, "an edge below the root", () => type("length")),
      gamma: () => needs(edge?.arrow, "an arrow", () => type("gamma")),
      leave: () => this.focus(),
      discard: () => {
        controls.fill(edge, { evenIfFocused: true });
        this.focus();
      },
      values: () => this.toggle("show_values", ({ length, gamma }) => length || gamma, "lengths or γ"),
      scale: () => this.toggle("to_scale", ({ length }) => length, "lengths"),
      help: () => (this.helping = !this.helping),
      confirm: () => this.confirm(),
      cancel: () => {
        if (!this.move && !this.naming && !this.helping) this.select(null);
        this.move = this.naming = null;
        this.helping = false;
      },
    };
    this.notice = null;
    const steps = ["previous", "next", "up", "down"].includes(command);
    const isAside = ["undo", "redo", "values", "scale", "help", "leave", "discard"].includes(command);
    // A button may vanish once pressed, and the keys should go on working.
    if (!isAside && !(command === "confirm" && this.naming)) this.focus();
    if (!steps && !["confirm", "cancel", "values", "scale", "help"].includes(command)) {
      this.move = this.naming = null;
      this.refresh();
    }
    if (steps) this.step(command);
    else commands[command]();
    this.refresh();
  }

  confirm() {
    if (this.move) {
      if (this.move.target !== null) this.finish();
    } else if (this.naming) {
      const { action, edge } = this.naming;
      const text = this.controls.field("name").value;
      if (action === "rename" && text.trim() === this.scene.edges[edge].species) this.run("cancel");
      else this.request(action, { edge, text });
    } else if (this.edge?.species) this.run("rename");
  }

  /** `isShown(edge)` says whether the setting has anything to show on an edge. */
  toggle(setting, isShown, what) {
    const isOn = !this.model.get(setting);
    this.model.set(setting, isOn);
    this.model.save_changes();
    if (isOn && !this.scene.edges.some(isShown)) {
      this.tell(`This network has no ${what} yet. Select an edge to type them.`);
    }
  }

  refresh() {
    const { controls, model, scene, move, naming, edge } = this;
    const hasOptions = edge && edge.parent >= 0;
    controls.showRow(move ? "move" : naming ? "name" : hasOptions ? "edge" : "summary");
    if (edge) controls.offer(edge);
    if (move) controls.write('[data-row="move"] p', MOVES[move.kind].title);
    controls.write('[data-row="summary"]', scene.caption);
    controls.find('[data-row="summary"]').title = `${scene.summary}. ${CLASSES}`;
    controls.button("undo").setAttribute("aria-disabled", !model.get("can_undo"));
    controls.button("redo").setAttribute("aria-disabled", !model.get("can_redo"));
    controls.button("values").setAttribute("aria-pressed", model.get("show_values"));
    controls.button("scale").setAttribute("aria-pressed", model.get("to_scale"));
    controls.button("scale").hidden = !model.get("to_scale") && !scene.edges.some(({ length }) => length);
    controls.button("help").setAttribute("aria-expanded", this.helping);
    controls.find(".ncm-editor-help").hidden = !this.helping;
    controls.find(".ncm-editor-idle").hidden = !scene.edges.some(({ idle }) => idle);
    controls.stage.setAttribute("aria-label", `${scene.summary}. ${KEYBOARD_HINT}`);
    controls.stage.dataset.doing = move ? "move" : (this.hovered?.move ?? "");
    controls.stage.classList.toggle("ncm-by-keyboard", this.byKeyboard);
    controls.say(...statusOf(this));
    this.markCanvas();
  }

  markCanvas() {
    const { move, hovered, scene } = this;
    const selected = this.naming ? this.naming.edge : this.selected;
    const lifted = hovered?.shape === "node" && walk(scene.edges, hovered.edge);
    const roleOf = (edge) => {
      if (!move) {
        if (edge === selected) return "selected";
        return edge === hovered?.edge || (lifted && lifted.has(edge)) ? "hovered" : "";
      }
      if (edge === move.edge) return move.kind === "add" ? "" : "faded";
      if (edge === move.target) return move.reasons[edge] ? "refused" : "target";
      return move.reasons[edge] ? "faded" : "legal";
    };
    const isLit = (handle) =>
      handle === hovered || (handle.shape === "end" && [selected, hovered?.edge].includes(handle.edge));
    this.canvas.mark(roleOf, isLit);

    if (!move?.anchor || !move.landing) return this.canvas.stretch(null);
    const { kind, anchor, landing, target, reasons } = move;
    const [from, to] = kind === "tail" ? [landing, anchor] : [anchor, landing];
    const state = target === null || target === move.edge ? "free" : reasons[target] ? "refused" : "legal";
    const arrow = kind === "add" || scene.edges[move.edge].arrow;
    this.canvas.stretch({ from, to, landing, arrow, state });
  }
}
