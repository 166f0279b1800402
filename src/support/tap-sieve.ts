const LINE_END_LENGTH = 2000;
const MAX_YAML_KEYS = 100;
const MAX_YAML_VALUE_LENGTH = 8000;
const TAP_LINE = /^ {0,200}(((not )?ok|# Subtest:?)( |$)|\d+\.\.\d+(\s|$)|bail out!|TAP version \d+$|[{}]$)/i;

interface YamlBlock {
  indent: string;
  keys: number;
  /** Of the latest key's value. */
  length: number;
}

/** A line's start tells its outcome, and its end may hold a directive or close a quotation. */
const shortened = (line: string) =>
  line.length > 2 * LINE_END_LENGTH ? line.slice(0, LINE_END_LENGTH) + line.slice(-LINE_END_LENGTH) : line;

/** Takes text in pieces, and keeps the lines that TAP gives a meaning. What tests print between them is dropped. */
export class TapSieve {
  readonly #kept: Buffer[] = [];
  #unfinished = "";
  #comment = "";
  /** The indentation of the test point that a YAML block would belong to. */
  #pointDepth = Number.POSITIVE_INFINITY;
  #yaml: YamlBlock | undefined;
  #keepsAll = false;

  /** From `otherReport` on, everything is kept. */
  constructor(private readonly otherReport?: string) {}

  add(piece: string): void {
    const text = this.#unfinished + piece;
    const otherAt = this.otherReport ? text.indexOf(this.otherReport) : -1;
    const other = this.#keepsAll ? 0 : otherAt;
    const end = other < 0 ? text.length : other;
    let [kept, start] = ["", 0];
    for (let stop = text.indexOf("\n"); stop >= 0 && stop < end; stop = text.indexOf("\n", start)) {
      kept += this.#sift(shortened(text.slice(start, stop)));
      start = stop + 1;
    }
    this.#keepsAll = other >= 0;
    this.#unfinished = this.#keepsAll ? "" : shortened(text.slice(start));
    // As bytes, because a slice of a string holds on to all of it.
    this.#kept.push(Buffer.from(this.#keepsAll ? kept + text.slice(start) : kept));
  }

  end(): string {
    this.add("\n");
    return Buffer.concat(this.#kept).toString();
  }

  #sift(raw: string): string {
    // tap-parser reads no further than the first of these, and a progress bar prints them.
    const line = raw.replace(/\r$/, "").replace(/[\r\u2028\u2029]/g, " ");
    if (this.#yaml && (line === "" || line.startsWith(this.#yaml.indent))) return this.#siftYaml(this.#yaml, line);
    const indent = line.match(/^( +)---$/)?.[1];
    if (indent && indent.length > this.#pointDepth) {
      this.#yaml = { indent, keys: 0, length: 0 };
      return `${line}\n`;
    }
    if (TAP_LINE.test(line)) {
      const kept = `${this.#comment}${line}\n`;
      [this.#yaml, this.#comment] = [undefined, ""];
      this.#pointDepth = line.match(/^( *)(not )?ok/)?.[1]?.length ?? Number.POSITIVE_INFINITY;
      return kept;
    }
    // Only the last comment before a test point can name it.
    if (/^ {0,200}#/.test(line)) this.#comment = `${line}\n`;
    return "";
  }

  /** Each value is cut by itself, so that a long diff does not take with it the keys that tell how the test ended. */
  #siftYaml(yaml: YamlBlock, line: string): string {
    const content = line.slice(yaml.indent.length);
    if (content === "...") {
      [this.#yaml, this.#pointDepth] = [undefined, Number.POSITIVE_INFINITY];
      return `${line}\n`;
    }
    if (/^[\w"']/.test(content)) [yaml.keys, yaml.length] = [yaml.keys + 1, 0];
    else yaml.length += line.length + 1;
    return yaml.keys <= MAX_YAML_KEYS && yaml.length <= MAX_YAML_VALUE_LENGTH ? `${line}\n` : "";
  }
}
