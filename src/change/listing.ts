export interface TreeEntry {
  mode: string;
  id: string;
}

export type Listed = [file: string, entry: TreeEntry];

const USUAL_RECORD_LENGTH = 90;

const isAscii = (text: string) => !/[^\0-\x7f]/.test(text);
const toBytes = (text: string) => (isAscii(text) ? text : Buffer.from(text).toString("latin1"));
/** Reads a name that has one character for each of its bytes. */
export const fromBytes = (bytes: string) => (isAscii(bytes) ? bytes : Buffer.from(bytes, "latin1").toString());

/**
 * The output of `git ls-tree -r -z`, searched where it lies. An object for each file of a large repository would cost
 * more than all else that a command does. Each record is "<mode> <type> <id>\t<path>\0", in the order of the paths' bytes.
 */
export class Listing {
  /** One character for each byte. */
  readonly #text: string;

  constructor(
    /** The tree or commit that is listed. */
    readonly id: string,
    output: Buffer,
  ) {
    this.#text = output.toString("latin1");
  }

  /** Not exact, since counting would read every record. */
  get roughCount(): number {
    return Math.ceil(this.#text.length / USUAL_RECORD_LENGTH);
  }

  get(file: string): TreeEntry | undefined {
    const wanted = toBytes(file);
    const start = this.#firstFrom(wanted);
    return start < this.#text.length && this.#pathAt(start) === wanted ? this.#listedAt(start)[1] : undefined;
  }

  *startingWith(prefix: string): Generator<string> {
    const wanted = toBytes(prefix);
    for (let start = this.#firstFrom(wanted); start < this.#text.length; start = this.#after(start)) {
      const file = this.#pathAt(start);
      if (!file.startsWith(wanted)) return;
      yield fromBytes(file);
    }
  }

  /** The paths that start with `prefix`, and have no slash after it. */
  *directlyAfter(prefix: string): Generator<string> {
    const wanted = toBytes(prefix);
    for (let start = this.#firstFrom(wanted); start < this.#text.length; ) {
      const file = this.#pathAt(start);
      if (!file.startsWith(wanted)) return;
      const slash = file.indexOf("/", wanted.length);
      if (slash < 0) yield fromBytes(file);
      // "0" comes right after "/", so this steps over a whole folder.
      start = slash < 0 ? this.#after(start) : this.#firstFrom(`${file.slice(0, slash)}0`);
    }
  }

  /** The records that hold this text anywhere. */
  *containing(text: string): Generator<Listed> {
    const wanted = toBytes(text);
    for (let at = this.#text.indexOf(wanted); at >= 0 && at < this.#text.length; ) {
      yield this.#listedAt(this.#startAround(at));
      at = this.#text.indexOf(wanted, this.#after(at));
    }
  }

  /** Where the first record starts whose path is not below `wanted` in order. */
  #firstFrom(wanted: string): number {
    let [low, high] = [0, this.#text.length];
    while (low < high) {
      const start = this.#startAround((low + high) >>> 1);
      if (this.#pathAt(start) < wanted) low = this.#after(start);
      else high = start;
    }
    return low;
  }

  #startAround(at: number): number {
    return this.#text.lastIndexOf("\0", at - 1) + 1;
  }

  #after(at: number): number {
    return this.#text.indexOf("\0", at) + 1;
  }

  #pathAt(start: number): string {
    return this.#text.slice(this.#text.indexOf("\t", start) + 1, this.#after(start) - 1);
  }

  #listedAt(start: number): Listed {
    const [mode = "", , id = ""] = this.#text.slice(start, this.#text.indexOf("\t", start)).split(" ");
    return [fromBytes(this.#pathAt(start)), { mode, id }];
  }
}
