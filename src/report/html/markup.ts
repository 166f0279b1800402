import { uriOf } from "../wording.ts";

/** Markup that is safe to insert. Only `html` and the highlighter make it, so everything else is text. */
export class Markup {
  constructor(readonly source: string) {}
}

export type Content = Markup | string | number | false | null | undefined | Content[];

const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "'": "&#39;" };

/** Characters that reorder the text around them could make a line of code read as another. */
export const withoutReordering = (text: string) => text.replace(/[\u202A-\u202E\u2066-\u2069]/g, "\uFFFD");

function render(content: Content): string {
  if (content instanceof Markup) return content.source;
  if (Array.isArray(content)) return content.map(render).join("");
  if (content === false || content === null || content === undefined) return "";
  return withoutReordering(String(content)).replace(/[&<>"']/g, (character) => ENTITIES[character] ?? "");
}

export const html = (parts: TemplateStringsArray, ...values: Content[]) =>
  new Markup(parts.map((part, index) => part + render(values[index])).join(""));

/** The address of a file beside the page. It can be nothing else, whatever the path holds. */
export const linkTo = (path: string) => `./${uriOf(path)}`;
