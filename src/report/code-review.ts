import type { Summary } from "../evidence/summary.ts";
import type { Finding, Review } from "../review/findings.ts";
import { count } from "../support/text.ts";
import { codeBlock, inlineCode, markdownText } from "./markdown.ts";
import { evidenceForTerminal } from "./terminal.ts";
import { paintFor } from "./terminal-text.ts";
import { placeOf, TESTS_SHOW_BEHAVIOUR } from "./wording.ts";

/** `code-review.md`: the findings, what the model did not see, and what running showed. */
export function codeReviewOf(summary: Summary, { agent, model, findings, files }: Review): string {
  const unseen = files.filter(({ state }) => state !== "reviewed");
  const unseenLines = unseen.map(
    ({ path, state, reason }) => `- ${inlineCode(path)}: ${state.replace("-", " ")}, ${markdownText(reason ?? "")}`,
  );
  const sections = [
    `# Review of ${markdownText(summary.change)}`,
    `${count(findings.length, "finding")} from ${markdownText(model ? `${agent} (${model})` : agent)}, which saw ${files.length - unseen.length} of ${count(files.length, "changed file")} in full. A finding is a model's claim.`,
    findings.some(({ reproduction }) => reproduction) ? TESTS_SHOW_BEHAVIOUR : [],
    findings.flatMap((finding) => sectionOf(finding, summary.runId)),
    unseen.length > 0 ? ["## Not reviewed in full", unseenLines.join("\n")] : [],
    `## Status: ${summary.status}`,
    codeBlock(evidenceForTerminal(summary, paintFor({}))),
  ];
  return `${sections.flat().join("\n\n")}\n`;
}

function sectionOf(finding: Finding, runId: string): string[] {
  const { id, title, severity, confidence, quote, evidence, suggestedValidation, reproduction } = finding;
  const place = placeOf(finding);
  const apply = inlineCode(`changeforge apply --run ${runId} --finding ${id}`);
  return [
    `## ${id}: ${markdownText(title)}`,
    [`**${severity}**`, `confidence ${confidence}`, ...(place ? [inlineCode(place)] : [])].join(" · "),
    quote ? codeBlock(quote) : [],
    markdownText(evidence),
    `To check: ${markdownText(suggestedValidation)}`,
    reproduction ? `**${reproduction.outcome}**: ${markdownText(reproduction.reason)}` : [],
    reproduction?.test && reproduction.outcome !== "unconfirmed"
      ? `The test is in ${inlineCode(reproduction.test)}. Add it with ${apply}.`
      : [],
  ].flat();
}
