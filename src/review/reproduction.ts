import type { TestRow } from "../proof/differential.ts";
import { troubleOf } from "../proof/explain.ts";
import type { Failure } from "../runners/results.ts";
import { nameOf } from "../support/paths.ts";
import { firstLine } from "../support/text.ts";
import { REPRODUCTION_OUTCOMES, type Reproduction } from "./findings.ts";

type Verdict = Omit<Reproduction, "test">;

/** A line of a stack, as V8 or Vitest prints it. The group is its file. */
const FRAME = /^\s*(?:at |❯ )?(?:.*?[( ])?([^\s()]+?):\d+:\d+\)?$/;
/** The project's paths are relative by now, so an absolute one lies outside it. */
const NOT_THE_PROJECT = /^(node:|bun:|internal\/|native|<|[/\\]|[a-z]:[/\\]|file:|\.\.[/\\])|node_modules/i;
const MISTAKE = /^(Type|Reference|Syntax|Range)Error\b/;
/** How the failures of node:assert, Chai and each `expect` begin. */
const ASSERTION = /^(\w*Assert|(Error: )?(expect[(.]|expected |assert\.|Timed out .*expect\())/i;

/** Only an assertion counts, or an error that was thrown in the project's code and not in the test's. */
function counts({ name = "", message, stack = "" }: Failure, testFile: string): boolean {
  const frames = `${message}\n${stack}`.split("\n").flatMap((line) => line.match(FRAME)?.[1] ?? []);
  const thrower = frames.find((file) => !NOT_THE_PROJECT.test(file));
  const stemOf = (file: string) => nameOf(file).split(".")[0];
  if (thrower && stemOf(thrower) !== stemOf(testFile)) return true;
  return (
    [name, message.trimStart()].some((text) => ASSERTION.test(text)) &&
    ![name, message].some((text) => MISTAKE.test(text))
  );
}

function verdictOn(row: TestRow): Verdict {
  const unconfirmed = (reason: string): Verdict => ({ outcome: "unconfirmed", reason });
  const failsOn = (side: "base" | "head") => {
    const failure = row[`${side}Error`];
    return row[side] === "failed" && !row[`${side}Problem`] && failure !== undefined && counts(failure, row.file);
  };
  const test = `"${row.name}"`;
  if (row.head === "passed" && !row.headProblem) return unconfirmed(`${test} passes with the change.`);
  if (row.head !== "failed" || row.headProblem) return unconfirmed(`No evidence: ${troubleOf(row)}.`);
  if (!failsOn("head"))
    return unconfirmed(`${test} fails for a reason of its own: ${firstLine(row.headError?.message ?? "")}`);
  if (row.classification === "regression-detected")
    return { outcome: "confirmed", reason: `${test} passes without the change and fails with it.` };
  if (row.missing) return { outcome: "reproduced", reason: `${test} fails, in code that base lacks (${row.missing}).` };
  if (failsOn("base")) return { outcome: "pre-existing", reason: `${test} fails with and without the change.` };
  return unconfirmed(`${test} fails with the change, but gave no clear outcome without it.`);
}

/** What a test that ran on both sides makes of its finding. The strongest row decides. */
export function judgeReproduction(rows: TestRow[]): Verdict {
  const strengthOf = ({ outcome }: Verdict) => REPRODUCTION_OUTCOMES.indexOf(outcome);
  const [strongest] = rows.map(verdictOn).sort((a, b) => strengthOf(a) - strengthOf(b));
  return strongest ?? { outcome: "unconfirmed", reason: "No runner took the test." };
}
