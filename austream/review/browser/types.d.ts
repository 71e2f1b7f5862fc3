// What review/routes.py sends and takes.

interface Review {
  /** Tells this state of the result and its corrections from every other. */
  revision: string;
  steps: { text: string; lapsed: string; frame: number }[];
  /** Why there is no picture. */
  video: string;
  /** Seconds whose frames take the least decoding, in order. */
  quickTimes: number[];
  units: { name: string; label: string }[];
  faces: Record<number, { rest: number | null; lessons: number; codes: Record<number, Grades> }>;
}

/** By the AU's name, from 0 to 5. */
type Grades = Record<string, number>;

interface Change {
  action: string;
  face: number;
  unit?: number;
  /** The CSV's numbers of the first frame and the last. */
  frames?: number[];
  to?: number[];
  grade?: number;
  into?: number;
  name?: string;
  grades?: Grades;
}

/** The centre and the side are shares of the picture's width. */
interface Box {
  face: number;
  x: number;
  y: number;
  side: number;
  roll: number;
}

interface Shot {
  frame: number;
  image: ImageBitmap;
  boxes: Box[];
}

interface Overview {
  length: number;
  tracked: number;
  faces: number;
  episodes: number;
  doubt: number;
  corrections: number;
  coded: number;
  problem: string;
}

interface Listed extends Partial<Overview> {
  number: number;
  name: string;
  people: string;
}

interface Agreement {
  frames: number;
  least: number;
  rows: string[][];
  methods: string;
}

interface Command {
  /** As `KeyboardEvent.key` names them, in lower case for letters. */
  keys: string[];
  help: string;
  run: (event?: KeyboardEvent) => unknown;
  /** Its button, and the id of the element that holds it. */
  button?: [label: string, place: string];
}
