import { type Command, type ParsedScript, parse, type SyntaxNode } from "unbash";

export interface Word {
  value: string;
  /** As written. Set only where the shell would expand a variable or a command in it. */
  expansion?: string | undefined;
}

/** One command of a shell line. A loop or a condition has no words, and only its text. */
export interface SimpleCommand {
  assignments: [name: string, value: Word][];
  words: Word[];
  text: string;
  /** It runs only if the one before it failed. */
  isFallback: boolean;
  /** Its failure does not stop the line. */
  mayFail: boolean;
}

/** Following a line's variables takes time that grows with the square of its length. */
const MAX_LINE_LENGTH = 20_000;

const opaque = (text: string): SimpleCommand => ({
  assignments: [],
  words: [],
  text,
  isFallback: false,
  mayFail: false,
});

const wordOf = ({ value, text }: { value: string; text: string }): Word => ({
  value,
  expansion: /[$`]/.test(text.replace(/'[^']*'|\\./g, "")) && /\$[\w({]|`/.test(text) ? text : undefined,
});

function simple(node: Command, line: string): SimpleCommand {
  const assignments = node.prefix.flatMap((item): SimpleCommand["assignments"] =>
    item.type === "Assignment" && item.value.type === "Word" ? [[item.name, wordOf(item.value)]] : [],
  );
  const args = node.args.map((item) => wordOf(item.type === "Word" ? item : { value: item.text, text: item.text }));
  const words = node.name ? [wordOf(node.name), ...args] : [];
  return { ...opaque(line.slice(node.pos, node.end)), assignments, words };
}

function flatten(node: SyntaxNode | ParsedScript, line: string): SimpleCommand[] {
  const text = line.slice(node.pos, node.end);
  switch (node.type) {
    case "Command":
      return [simple(node, line)];
    case "Script":
    case "CompoundList":
      return node.commands.flatMap((each) => flatten(each, line));
    case "Statement":
      return flatten(node.command, line);
    case "BraceGroup":
      return flatten(node.body, line);
    case "AndOr":
      return node.commands.flatMap((each, index) =>
        flatten(each, line).map((command) => ({
          ...command,
          isFallback: node.operators[index - 1] === "||",
          mayFail: node.operators[index] === "||",
        })),
      );
    case "Pipeline":
      // What follows the first command only formats its output.
      return node.commands.slice(0, 1).flatMap((each) => flatten(each, line).map((command) => ({ ...command, text })));
    default:
      return [opaque(text)];
  }
}

export const commandsIn = (line: string): SimpleCommand[] =>
  line.length > MAX_LINE_LENGTH ? [opaque(line)] : flatten(parse(line), line);
