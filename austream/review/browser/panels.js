import { button, clock, make, part } from "../../study/report/browser/dom.js";
import { episodeListing } from "../../study/report/browser/episodes.js";
import { Listing } from "../../study/report/browser/listing.js";
import { Refusal } from "./server.js";

/** @type {Record<string, string>} */
const TABS = { episodes: "Episodes", faces: "Faces", coding: "Code", changes: "Changes" };

// Its order and filter last from one recording to the next.
export const episodes = episodeListing(part("episodes"), "doubt");

/** @param {string} shown */
export function showPanel(shown) {
  const tabs = Object.entries(TABS).map(([id, label]) => {
    part(id).hidden = id !== shown;
    return Object.assign(
      button(label, () => showPanel(id)),
      { ariaPressed: String(id === shown) },
    );
  });
  part("tabs").replaceChildren(...tabs);
}

export function nextPanel() {
  const ids = Object.keys(TABS);
  showPanel(ids[(ids.findIndex((id) => !part(id).hidden) + 1) % ids.length]);
}

/** Finds an episode again, since a change makes all anew. @param {Episode | undefined} old */
const listed = (old) =>
  episodes.shown.find(
    ({ face, lane, first }) =>
      first === old?.first && face.id === old.face.id && lane.name === old.lane.name,
  );

/** The lists of episodes, faces and changes. */
export class Panels {
  /** @param {import("./desk.js").Desk} desk */
  constructor(desk) {
    this.desk = desk;
    const { timeline } = desk;
    /** @type {(face: Face, end: number) => number | null} */
    const seenAt = ({ seen }, end) => desk.recording.times[seen.at(end) ?? -1] ?? null;
    /** @type {(title: string, end: number) => Column<Face>} */
    const time = (title, end) => ({
      title,
      value: (face) => seenAt(face, end),
      show: (face) => clock(seenAt(face, end) ?? 0),
    });
    /** @type {Column<Face>[]} */
    const columns = [
      { title: "face", text: true, value: ({ title }) => title },
      time("from", 0),
      time("to", -1),
    ];
    this.faces = new Listing(part("faces"), columns, ({ title }) => title, "face");
    this.faces.search.replaceWith(make("span", { id: "face-tools" }));
    this.faces.onpick = (face) => {
      timeline.choose(face);
      timeline.go(desk.review.faces[face.id].rest ?? face.seen[0] ?? 0);
    };
    episodes.current = undefined;
    episodes.onpick = (episode) => timeline.visit(episode);
    desk.addEventListener("change", () => this.#fill());
    desk.addEventListener("choose", () => this.#follow());
    this.#fill();
  }

  /** Goes through the episodes in the list's order. @param {number} step */
  jump(step) {
    const { shown, current } = episodes;
    const position = current ? shown.indexOf(current) : -1;
    const episode = shown[position < 0 ? 0 : position + step];
    if (!episode) throw new Refusal("There are no more episodes in the list.");
    this.desk.timeline.visit(episode);
  }

  /** Makes a change, and goes to what was the next episode. @param {() => Promise<void>} change */
  async thenNext(change) {
    const next =
      episodes.shown[episodes.shown.indexOf(/** @type {Episode} */ (this.desk.episode)) + 1];
    await change();
    const same = listed(next);
    if (same) this.desk.timeline.visit(same);
  }

  #follow() {
    const episode = this.desk.episode ?? listed(episodes.current);
    episodes.select(episode);
    this.desk.upcoming = episodes.shown[episode ? episodes.shown.indexOf(episode) + 1 : 0]?.apex;
    this.faces.select(this.desk.face);
  }

  #fill() {
    const { desk } = this;
    episodes.show(desk.recording.faces.flatMap((face) => face.episodes));
    this.faces.show(desk.recording.faces);
    this.#follow();

    const steps = desk.review.steps.map(({ text, lapsed, frame }, step) => {
      const name = button(text, () => desk.timeline.go(frame));
      const undo = button("Undo", () => desk.send("undo", { step }));
      const why = make("div", { className: "problem" }, lapsed);
      return make("div", { className: "step" }, make("div", {}, name, why), undo);
    });
    const file = make("input", { type: "file", accept: ".eaf", hidden: true });
    file.onchange = async () => desk.send("elan", { text: await file.files?.[0].text() });
    part("changes").replaceChildren(
      make(
        "div",
        { className: "bar" },
        button("Read an ELAN file", () => file.click()),
        file,
      ),
      make(
        "div",
        { className: "scroll" },
        ...(steps.length ? steps.reverse() : ["No changes yet."]),
      ),
    );
  }
}
