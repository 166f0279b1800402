import { TapSieve } from "../../support/tap-sieve.ts";
import type { Failure, TestResult } from "../results.ts";

export interface TapPoint {
  name: string;
  ok: boolean;
  isSkipped: boolean;
  diagnostics: Record<string, unknown>;
  /** The last comment before it, which is how flat TAP names a test. */
  heading: string | undefined;
  /** Set where the point closes a subtest. */
  inner?: TapStream | undefined;
}

export interface TapStream {
  points: TapPoint[];
  /** How many points the plan promised, or undefined where there is no plan. */
  planned: number | undefined;
  hasBailedOut: boolean;
}

type Event = [type: string, data: unknown];

export async function parseTap(text: string): Promise<TapStream> {
  const { Parser } = await import("tap-parser");
  const sieve = new TapSieve();
  sieve.add(text);
  return streamOf(withoutWarnings(() => Parser.parse(sieve.end()) as Event[]));
}

/** The parser has no setting for this, and would print odd YAML from the tests' output, raw, on our stderr. */
function withoutWarnings<T>(parse: () => T): T {
  const { emitWarning } = process;
  process.emitWarning = () => {};
  try {
    return parse();
  } finally {
    process.emitWarning = emitWarning;
  }
}

function streamOf(events: Event[]): TapStream {
  const stream: TapStream = { points: [], planned: undefined, hasBailedOut: false };
  let [inner, heading]: [TapStream?, string?] = [];
  for (const [type, data] of events) {
    if (type === "child") inner = streamOf(data as Event[]);
    if (type === "plan") stream.planned = (data as { end: number }).end;
    if (type === "bailout") stream.hasBailedOut = true;
    if (type === "comment" && !String(data).startsWith("# Subtest")) heading = String(data).slice(1).trim();
    if (type !== "assert") continue;
    const {
      name = "",
      ok,
      skip,
      todo,
      diag,
    } = data as { name?: string; ok: boolean; skip: unknown; todo: unknown; diag: object | null };
    stream.points.push({ name, ok, isSkipped: Boolean(skip || todo), diagnostics: { ...diag }, heading, inner });
    inner = undefined;
  }
  return stream;
}

export const isWhole = ({ points, planned, hasBailedOut }: TapStream) => !hasBailedOut && planned === points.length;

export const hasFailed = ({ ok, isSkipped }: TapPoint) => !ok && !isSkipped;

/** YAML's aliases let a value hold itself. */
function textOf(value: unknown, seen = new Set<unknown>()): string {
  if (typeof value !== "object" || value === null) return String(value ?? "");
  if (seen.has(value)) return "…";
  seen.add(value);
  return Object.entries(value)
    .map(([key, inner]) => `${key} ${textOf(inner, seen)}`)
    .join("\n");
}

export function failureAt({ name, diagnostics }: TapPoint): Failure {
  const { message, error, diff, details, values, type, stack, at, expected, actual } = diagnostics;
  const compared =
    diff ??
    details ??
    values ??
    (expected === undefined ? undefined : `expected ${textOf(expected)}, got ${textOf(actual)}`);
  return {
    name: typeof type === "string" ? type : "AssertionError",
    message: [message || error || name, compared]
      .map((part) => textOf(part))
      .filter(Boolean)
      .join("\n"),
    stack: textOf(stack ?? at),
  };
}

function resultOf(titles: string[], points: TapPoint[]): TestResult {
  const failed = points.find(hasFailed);
  if (!failed)
    return { titles, outcome: points.length > 0 && points.every(({ isSkipped }) => isSkipped) ? "skipped" : "passed" };
  const isTimeout =
    "expired" in failed.diagnostics ||
    /^(timeout!|test unfinished|test exited without ending)|timed out after/.test(failed.name);
  return { titles, outcome: isTimeout ? "timed-out" : "failed", failure: failureAt(failed) };
}

/** A subtest is one test, whatever its assertions are called. An assertion outside any subtest stands for itself. */
export function testsIn({ points }: TapStream, above: string[] = []): TestResult[] {
  return points.flatMap((point) => {
    const titles = [...above, point.name];
    if (!point.inner || point.isSkipped) return above.length === 0 || point.inner ? resultOf(titles, [point]) : [];
    const nested = testsIn(point.inner, titles);
    const assertions = point.inner.points.filter(({ inner }) => !inner);
    const isUnexplained = hasFailed(point) && !point.inner.points.some(hasFailed);
    return [{ ...resultOf(titles, isUnexplained ? [point] : assertions), isGroup: nested.length > 0 }, ...nested];
  });
}

/** For flat TAP, where a comment starts each test. */
export function testsByHeading({ points }: TapStream): TestResult[] {
  const groups: TapPoint[][] = [];
  for (const point of points) {
    const current = groups.at(-1);
    if (current && point.heading !== undefined && current[0]?.heading === point.heading) current.push(point);
    else groups.push([point]);
  }
  return groups.map((group) => resultOf([group[0]?.heading ?? group[0]?.name ?? ""], group));
}
