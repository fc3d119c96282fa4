// Plays the loci that Python sends: each event in turn, then the drop into the histogram.

import { Growth, drop } from "./growth.js";
import { Picture } from "./morph.js";

// In milliseconds. `travel` is for a whole locus, and `read` is the wait at each event.
const PACES = {
  told: { change: 700, open: 1500, travel: 4500, read: 1500, drop: 900, rest: 1200 },
  fast: { change: 250, open: 250, travel: 600, read: 0, drop: 300, rest: 50 },
  step: { change: 700, open: 0, travel: 2500, read: 0, drop: 900, rest: 0 },
  still: { change: 0, open: 0, travel: 0, read: 0, drop: 0, rest: 2500 },
};
const LONGEST_FRAME = 100;
const TEXT_SIZE = 13.5;
const NARROWEST = 330; // A picture with less room than this is drawn smaller, type and all.

const button = (command, text, extra = "") =>
  `<button type="button" class="ncm-button" data-command="${command}" ${extra}>${text}</button>`;

const MARKUP = `
<div class="ncm-row" role="group" aria-label="Playback">
  ${button("play", "Play")}
  ${button("step", "Step", 'title="Go to the next event"')}
  ${button("fast", "Fast", 'aria-pressed="false" title="Play without stopping at events"')}
  ${button("thousand", "+1,000 loci")}
  ${button("restart", "Reset", 'title="Empty the histogram"')}
</div>
<p class="ncm-telling" role="status"></p>
<div class="ncm-pictures"><div class="ncm-populations"></div><div class="ncm-histogram"></div></div>`;

class Player {
  playing = false;
  fast = false;
  stepsWanted = 0;
  reducedMotion = matchMedia("(prefers-reduced-motion: reduce)");

  constructor(model, el) {
    el.innerHTML = MARKUP;
    Object.assign(this, { model, el });
    this.find = (selector) => el.querySelector(selector);
    this.populations = new Picture(this.find(".ncm-populations"));
    this.histogram = new Picture(this.find(".ncm-histogram"));
    this.find('[data-command="play"]').classList.add("ncm-primary");
  }

  get pace() {
    if (this.reducedMotion.matches) return { ...PACES.still, rest: this.fast ? 700 : PACES.still.rest };
    return PACES[this.playing ? (this.fast ? "fast" : "told") : "step"];
  }

  /** A locus is "travelling", "dropping", "finishing" (Python is counting it), "counted" or "over". */
  receive() {
    const film = this.model.get("film");
    if (!film.svg) return;
    const isNew = film.serial !== this.film?.serial;
    this.film = film;
    if (this.populations.show(film.svg, isNew ? this.pace.change : 0)) {
      this.growth = new Growth(this.populations.host.firstChild);
    }
    this.histogram.show(this.model.get("histogram"), this.pace.change);
    if (isNew) {
      // The step that asked for this locus ends here.
      if (this.phase === "over") this.stepsWanted = Math.max(this.stepsWanted - 1, 0);
      Object.assign(this, { phase: "travelling", clock: 0, passed: 0, wait: this.pace.open });
      const { host } = this.populations;
      if (!film.counted) {
        const appear = [{ opacity: 0 }, { opacity: 0, offset: 0.5 }, { opacity: 1 }];
        host.querySelector(".ncm-gene-tree").animate(appear, this.pace.change);
      }
    }
    if (film.counted && this.phase !== "counted") {
      if (this.phase === "finishing") this.stepsWanted = Math.max(this.stepsWanted - 1, 0);
      const passed = film.events.length;
      Object.assign(this, { phase: "counted", clock: 1, passed, wait: this.pace.rest });
    }
    this.proceed();
  }

  command(name) {
    if (name === "fast") this.fast = !this.fast;
    else if (name === "play") this.playing = !this.playing;
    else this.playing = false;
    this.stepsWanted = name === "step" ? this.stepsWanted + 1 : 0;
    if (this.phase !== "dropping") this.wait = 0;
    if (name === "thousand" || name === "restart") this.model.send({ request: name });
    this.proceed();
  }

  stop() {
    Object.assign(this, { playing: false, stepsWanted: 0 });
    this.proceed();
  }

  proceed() {
    cancelAnimationFrame(this.frame);
    if (!this.film) return;
    this.paint();
    if (!this.playing && !this.stepsWanted && this.phase !== "dropping") return;
    const before = performance.now();
    this.frame = requestAnimationFrame(() => {
      this.advance(Math.min(performance.now() - before, LONGEST_FRAME));
      this.proceed();
    });
  }

  advance(milliseconds) {
    this.wait -= milliseconds;
    if (this.wait > 0 || this.el.closest(".ncm-stale")) return;
    const { pace, film: { events, serial } } = this;
    if (this.phase === "dropping") {
      this.phase = "finishing";
      this.model.send({ request: "finish", serial });
    } else if (this.phase === "counted") {
      this.phase = "over";
      this.model.send({ request: "next", serial });
    } else if (this.phase === "travelling" && this.passed === events.length) {
      Object.assign(this, { phase: "dropping", wait: pace.drop });
      if (pace.drop) drop(this.populations.host.firstChild, this.find(".ncm-target"), pace.drop);
    } else if (this.phase === "travelling") {
      const stopsAtEvents = !this.playing || pace.read > 0;
      const goal = stopsAtEvents ? events[this.passed].clock : 1;
      this.clock = pace.travel ? Math.min(this.clock + milliseconds / pace.travel, goal) : goal;
      if (this.clock < goal) return;
      this.passed = stopsAtEvents ? this.passed + 1 : events.length;
      this.wait = pace.read;
      this.stepsWanted = Math.max(this.stepsWanted - 1, 0);
    }
  }

  paint() {
    const { events, opening, ending } = this.film;
    const isTold = this.phase === "travelling" && (!this.playing || this.pace.read > 0);
    const event = isTold && events[this.passed - 1];
    this.growth.show(this.clock, event?.clock === this.clock && event);
    const isBrisk = this.playing && this.fast;
    const told = this.phase === "travelling" ? event?.text ?? opening : ending;
    this.write(".ncm-telling", isBrisk ? "Each locus adds its gene tree to the count." : told);
    this.write('[data-command="play"]', this.playing ? "Pause" : "Play");
    this.find(".ncm-telling").ariaLive = this.playing ? "off" : "polite";
    this.find('[data-command="fast"]').ariaPressed = this.fast;
  }

  write(selector, text) {
    const element = this.find(selector);
    if (element.textContent !== text) element.textContent = text;
  }

  /** Python draws for the room that there is, in units that grow with the page's type. */
  measure() {
    const hosts = [this.populations.host, this.histogram.host];
    if (hosts.some((host) => !host.clientWidth || !host.clientHeight)) return this.stop();
    const zoom = parseFloat(getComputedStyle(this.el).fontSize) / TEXT_SIZE;
    this.model.set("sizes", hosts.map(({ clientWidth, clientHeight }) => {
      const unit = Math.min(zoom, clientWidth / NARROWEST);
      return [Math.round(clientWidth / unit), Math.round(clientHeight / unit)];
    }));
    this.model.save_changes();
  }
}

function render({ model, el }) {
  const player = new Player(model, el);
  el.addEventListener("click", ({ target }) => {
    if (target.dataset.command) player.command(target.dataset.command);
  });
  model.on("change:film change:histogram", () => player.receive());
  const resizes = new ResizeObserver(() => player.measure());
  resizes.observe(player.populations.host);
  player.receive();
  return () => {
    resizes.disconnect();
    player.stop();
  };
}

export default { render };
