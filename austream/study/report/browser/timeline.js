import { button, clamp, clock, make, prepare } from "./dom.js";
import { AXIS, drawAxis, drawFace, LANE, MARKS, pixelOf } from "./drawing.js";
import { listen } from "./gestures.js";
import { savePicture } from "./picture.js";
import { locate, trackingText, valueText } from "./recording.js";

const NARROWEST_SECONDS = 0.3;
const MILLISECOND = 0.001;
const OPEN_FACES = 4;

/** @typedef {{face: Face, lanes: Lane[], canvas: HTMLCanvasElement, rows: HTMLElement[]}} Section */

/** All faces of a recording on one axis of time, with a cursor and the values under it. */
export class Timeline {
  /** The cursor's position in the recording's arrays. */
  frame = 0;
  span = { start: 0, end: 1 };
  /** @type {[first: number, last: number] | null} */
  marked = null;
  /** @type {{face: Face, lane?: Lane} | null} */
  chosen = null;
  /** @type {Section[]} */
  sections = [];
  /** Faces that the user opened or closed. @type {Map<number, boolean>} */
  opened = new Map();
  /** A click within a pixel of one of these goes to it. @type {number[]} */
  quickTimes = [];
  onmove = () => {};
  onchoose = () => {};

  #axis = make("canvas", { className: "axis" });
  #time = make("output", { className: "time" });
  #cursor = make("div", { className: "cursor" });
  #mark = make("div", { className: "marked" });
  #body = make("div");
  allLanes = make("input", { type: "checkbox", onchange: () => this.show(this.recording) });
  #pending = 0;

  /**
   * @param {HTMLElement} element
   * @param {Recording} recording
   * @param {boolean} editing Whether a drag marks a span. Otherwise it zooms, and the cursor hovers.
   */
  constructor(element, recording, editing) {
    /** @type {HTMLElement} */
    this.element = element;
    this.recording = recording;
    this.view(recording.start, recording.end);
    this.allLanes.checked = !editing;
    const key = Object.entries(MARKS).map(([name, colour]) => {
      const swatch = make("i");
      swatch.style.background = colour;
      return make("span", { className: "key" }, swatch, name);
    });
    const bar = make(
      "div",
      { className: "bar" },
      button("−", () => this.zoom(2), "Zoom out (-)"),
      button("+", () => this.zoom(0.5), "Zoom in (+)"),
      button("All", () => this.zoom(Infinity), "Show the whole recording (0)"),
      button("Save picture", () => savePicture(this.recording, this.sections, this.span)),
      make("label", {}, this.allLanes, " AUs without episodes"),
      make("span", { className: "keys" }, ...key),
    );
    const head = make("div", { className: "row head" }, this.#time, this.#axis);
    const overlay = make("div", { className: "overlay" }, this.#mark, this.#cursor);
    const plot = make("div", { className: "plot" }, head, this.#body, overlay);
    element.replaceChildren(bar, plot);
    new ResizeObserver(() => this.draw()).observe(this.#axis);

    /** @param {number} place */
    const timeAt = (place) => this.span.start + place * (this.span.end - this.span.start);
    /** @param {number} place */
    const frameAt = (place) => locate(this.recording.times, timeAt(place));
    listen(plot, {
      place: ({ clientX }) => {
        const { left, width } = this.#axis.getBoundingClientRect();
        return clamp((clientX - left) / width, 0, 1);
      },
      hover: (place) => editing || this.go(frameAt(place), timeAt(place)),
      tap: (place, { target, offsetY }) => {
        const section = this.sections.find(({ canvas }) => canvas === target);
        const pixel = 1 / this.#axis.getBoundingClientRect().width;
        const quick = this.quickTimes[locate(this.quickTimes, timeAt(place + pixel))];
        const near = quick >= timeAt(place - pixel) && quick <= timeAt(place + pixel);
        if (near) this.go(locate(this.recording.times, quick + MILLISECOND));
        else this.go(frameAt(place), timeAt(place));
        if (section && editing)
          this.choose(section.face, section.lanes[Math.floor(offsetY / LANE) - 1]);
      },
      drag: (from, to, done, target) => {
        const [left, right] = [Math.min(from, to), Math.max(from, to)];
        if (target !== this.#axis) this.mark([frameAt(left), frameAt(right)]);
        this.go(frameAt(to), timeAt(to));
        if (done && !editing && this.marked) {
          this.mark(null);
          this.view(timeAt(left), timeAt(right));
        }
      },
      pan: (share) => this.view(timeAt(share), timeAt(1 + share)),
      zoom: (factor, place) => this.zoom(factor, timeAt(place)),
    });
    this.show(recording);
  }

  /**
   * Shows a recording, or the same one after a change.
   * @param {Recording} recording
   */
  show(recording) {
    this.recording = recording;
    const face = recording.faces.find(({ id }) => id === this.chosen?.face.id);
    const lane = face?.lanes.find(({ name }) => name === this.chosen?.lane?.name);
    this.chosen = face ? { face, lane } : null;
    const longest = recording.faces.toSorted((a, b) => b.seen.length - a.seen.length);
    const parts = recording.faces.map((own) => {
      const open = this.opened.get(own.id) ?? longest.indexOf(own) < OPEN_FACES;
      return this.#section(own, open);
    });
    this.sections = parts.map(({ section }) => section);
    this.#body.replaceChildren(...parts.map(({ element }) => element));
    this.draw();
    this.#update();
  }

  /**
   * Moves the cursor, and the view with it. `seconds` may lie where the recording has no frame.
   * @param {number} frame
   * @param {number} [seconds]
   */
  go(frame, seconds) {
    this.frame = clamp(frame, 0, this.recording.times.length - 1);
    const { start, end } = this.span;
    const time = this.recording.times[this.frame];
    if (seconds === undefined && (time < start || time > end))
      this.view(time - (end - start) / 5, time + (4 * (end - start)) / 5);
    this.#update(seconds);
    this.onmove();
  }

  /** @param {number} seconds */
  skip(seconds) {
    const frame = locate(this.recording.times, this.recording.times[this.frame] + seconds + 1e-4);
    this.go(frame === this.frame ? frame + Math.sign(seconds) : frame);
  }

  /**
   * @param {Face} face
   * @param {Lane} [lane]
   */
  choose(face, lane) {
    this.chosen = { face, lane };
    if (lane) this.opened.set(face.id, true);
    const find = () => this.sections.find((own) => own.face === face);
    if (lane && !find()?.lanes.includes(lane)) this.show(this.recording);
    const row = find()?.rows[lane ? (find()?.lanes.indexOf(lane) ?? 0) + 1 : 0];
    if (this.element.scrollHeight > this.element.clientHeight)
      row?.scrollIntoView({ block: "nearest" });
    this.#update();
    this.onchoose();
  }

  /** @param {[first: number, last: number] | null} frames */
  mark(frames) {
    this.marked = frames;
    this.#update();
  }

  /**
   * Zooms to an episode, with some of what lies around it, and puts the cursor on its apex.
   * @param {Episode} episode
   */
  visit({ onset, offset, apex, face, lane }) {
    const margin = Math.max(2, (offset - onset) / 2);
    this.view(onset - margin, offset + margin);
    this.go(apex);
    this.choose(face, lane);
  }

  /** @param {number} factor */
  zoom(factor, around = this.recording.times[this.frame]) {
    const { start, end } = this.span;
    const whole = this.recording.end - this.recording.start;
    const length = clamp(factor * (end - start), NARROWEST_SECONDS, whole);
    const share = around < start || around > end ? 0.5 : (around - start) / (end - start);
    this.view(around - share * length, around + (1 - share) * length);
  }

  /** @type {(start: number, end: number) => void} */
  view(start, end) {
    const whole = this.recording;
    const length = Math.min(Math.max(end - start, NARROWEST_SECONDS), whole.end - whole.start);
    start = clamp(start, whole.start, whole.end - length);
    this.span = { start, end: start + length };
    this.element.dataset.span = `${start.toFixed(3)} ${(start + length).toFixed(3)}`;
    this.draw();
  }

  /** What the keys do, by `KeyboardEvent.key`. @type {Record<string, (shift: boolean) => void>} */
  keys = {
    ArrowLeft: (shift) => (shift ? this.skip(-1) : this.go(this.frame - 1)),
    ArrowRight: (shift) => (shift ? this.skip(1) : this.go(this.frame + 1)),
    Home: () => this.go(0),
    End: () => this.go(Infinity),
    "+": () => this.zoom(0.5),
    "=": () => this.zoom(0.5),
    "-": () => this.zoom(2),
    0: () => this.zoom(Infinity),
  };

  draw() {
    this.#pending ||= requestAnimationFrame(() => {
      this.#pending = 0;
      const scale = { ...this.span, width: this.#axis.clientWidth };
      if (!scale.width) return;
      drawAxis(prepare(this.#axis, scale.width, AXIS), this.recording, scale);
      for (const { face, lanes, canvas } of this.sections) {
        const context = prepare(canvas, scale.width, LANE * (lanes.length + 1));
        drawFace(context, this.recording, face, lanes, scale);
      }
      this.#update();
    });
  }

  /** @type {(face: Face, open: boolean) => {section: Section, element: HTMLElement}} */
  #section(face, open) {
    const active = new Set([this.chosen?.lane, ...face.episodes.map(({ lane }) => lane)]);
    const lanes = face.lanes.filter(
      (lane) => open && (this.allLanes.checked || active.has(lane) || lane.unit === null),
    );
    const toggle = button(`${open ? "▾" : "▸"} ${face.title}`, () => {
      this.opened.set(face.id, !open);
      this.show(this.recording);
    });
    toggle.ariaExpanded = String(open);
    const rows = [{ name: "Confidence", label: "Confidence", top: 1 }, ...lanes].map(
      ({ name, label, top }) =>
        make(
          "div",
          { className: "lane", title: `${label}, 0 to ${top}` },
          make("span", {}, name, make("span", {}, label.replace(name, ""))),
          make("output"),
        ),
    );
    const canvas = make("canvas");
    canvas.style.height = `${LANE * rows.length}px`;
    const row = make("div", { className: "row" }, make("div", {}, ...rows), canvas);
    const element = make("section", { className: "face" }, toggle, row);
    return { section: { face, lanes, canvas, rows }, element };
  }

  /** @param {number} [seconds] */
  #update(seconds) {
    const { times, durations, frames, trials } = this.recording;
    const { frame, chosen, marked } = this;
    const inHole = seconds !== undefined && seconds > times[frame] + durations[frame] + 0.01;
    const time = inHole ? seconds : times[frame];
    const trial = trials.findLast(({ onset, offset }) => onset <= time && time < offset);
    const where = inHole ? "no frames" : `frame ${frames[frame]}`;
    this.#time.replaceChildren(
      make("span", {}, trial?.condition ?? ""),
      make("span", {}, make("b", {}, clock(time)), ` ${where}`),
    );
    for (const { face, lanes, rows } of this.sections)
      rows.forEach((row, n) => {
        const lane = lanes[n - 1];
        const text = lane ? valueText(face, lane, frame) : trackingText(face, frame);
        /** @type {HTMLElement} */ (row.lastChild).textContent = inHole ? "" : text;
        row.classList.toggle("chosen", chosen?.face === face && chosen.lane === lane);
      });
    /** @param {number} own */
    const percent = (own) => pixelOf({ ...this.span, width: 100 }, own);
    this.#cursor.style.left = `${percent(time)}%`;
    this.#mark.hidden = !marked;
    if (marked) {
      this.#mark.style.left = `${percent(times[marked[0]])}%`;
      this.#mark.style.right = `${100 - percent(times[marked[1]] + durations[marked[1]])}%`;
    }
  }
}
