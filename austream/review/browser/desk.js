import { make, part } from "../../study/report/browser/dom.js";
import { unpack } from "../../study/report/browser/recording.js";
import { Timeline } from "../../study/report/browser/timeline.js";
import { ask, Refusal, tell } from "./server.js";

/**
 * The recording that is open, and the way to change it.
 * It fires `change` with new content, `move` with the cursor, and `choose` with the lane.
 */
export class Desk extends EventTarget {
  /** The frame to which the next jump is likely to lead. @type {number | undefined} */
  upcoming;

  /**
   * @param {number} number
   * @param {PackedRecording & {review: Review}} packed
   */
  constructor(number, packed) {
    super();
    this.number = number;
    this.review = packed.review;
    const element = make("div", { id: "timeline", className: "timeline" });
    part("timeline").replaceWith(element);
    this.timeline = new Timeline(element, unpack(packed), true);
    this.timeline.quickTimes = packed.review.quickTimes;
    this.timeline.onmove = () => this.dispatchEvent(new Event("move"));
    this.timeline.onchoose = () => this.dispatchEvent(new Event("choose"));
    this.#settle();
  }

  /** @param {number} number */
  static async open(number) {
    return new Desk(number, await ask(`recordings/${number}`));
  }

  get recording() {
    return this.timeline.recording;
  }

  get face() {
    return this.timeline.chosen?.face ?? this.recording.faces[0];
  }

  /** The episode of the chosen lane that is under the cursor. */
  get episode() {
    const { frame } = this.timeline;
    return this.episodeWithin(frame, frame);
  }

  /** @type {(first: number, last: number) => Episode | undefined} */
  episodeWithin(first, last) {
    const lane = this.timeline.chosen?.lane;
    return this.face.episodes.find((e) => e.lane === lane && e.first <= last && first <= e.last);
  }

  /** Returns the CSV's numbers of frames. @param {number[]} positions */
  numbers(...positions) {
    return positions.map((position) => this.recording.frames[position]);
  }

  /** @param {Omit<Change, "face">} change */
  change(change, face = this.face) {
    return this.send("changes", { change: { face: face.id, ...change } });
  }

  /** Nothing is shown as done before the server has saved it. @param {string} verb */
  async send(verb, body = {}) {
    tell("Saving…");
    try {
      const { revision } = this.review;
      const answer = await ask(`recordings/${this.number}/${verb}`, { revision, ...body });
      this.#take(answer);
      tell(answer.done);
    } catch (error) {
      if (error instanceof Refusal && error.stale) await this.catchUp();
      throw error;
    }
  }

  /** Takes up what another tab, or a new analysis, has changed. */
  async catchUp() {
    if ((await ask(`recordings/${this.number}/revision`)) !== this.review.revision)
      this.#take(await ask(`recordings/${this.number}`));
  }

  /** @param {PackedRecording & {review: Review}} packed */
  #take(packed) {
    this.review = packed.review;
    this.timeline.show(unpack(packed));
    this.#settle();
    this.dispatchEvent(new Event("change"));
  }

  #settle() {
    if (!this.timeline.chosen) this.timeline.choose(this.recording.faces[0]);
  }
}
