import { type Context, gatherContext } from "../agent/context/context.ts";
import type { Model } from "../agent/model.ts";
import { redact } from "../agent/redaction.ts";
import { type Change, repositoryPathOf } from "../change/change.ts";
import type { ChangedFile } from "../change/snapshot.ts";
import type { TestKind } from "../generate/generated-test.ts";
import type { TestRequest } from "../generate/write-test.ts";
import type { Finding } from "../review/findings.ts";
import { SourceTree } from "../source/source-tree.ts";
import { cannotStart } from "../support/errors.ts";
import type { Session } from "./session.ts";

/** All that may be sent to a model. `context` prints it, and `run` sends it. */
export interface Material {
  context: Context;
  /** Present with `--generate`. */
  tests?: { forChange: TestRequest; forFinding(finding: Finding): Promise<TestRequest> };
}

export interface Consultation extends Material {
  model: Model;
}

interface Wishes {
  generate?: boolean | undefined;
  testKind?: TestKind | undefined;
  attempts?: number | undefined;
  redact?: boolean | undefined;
}

export function gatherMaterial({ change, config, activity }: Session, wishes: Wishes): Promise<Material> {
  return activity.step("context", "review", "gathering context", async () => {
    const files = await filesUnderReview(change);
    const context = await gatherContext(change, files, config.agent, wishes.redact === false ? (text) => text : redact);
    if (!wishes.generate) return { context };

    const [{ chooseKind }, { chooseTarget }, { testPrompt }, { problemsWith }] = await Promise.all([
      import("../generate/kind.ts"),
      import("../generate/target.ts"),
      import("../generate/prompt.ts"),
      import("../generate/check/check.ts"),
    ]);
    const head = await SourceTree.of(await change.head());
    const changed = context.coverage.map(({ path }) => path);
    const { kind: detected, pages } = await chooseKind(change, changed, config);
    const requestFor = async (finding?: Finding): Promise<TestRequest> => {
      const subjects = finding?.file ? [finding.file] : changed;
      const kind = wishes.testKind ?? detected;
      const target = await chooseTarget(change, config, { kind, finding: finding?.id ?? null, subjects });
      return {
        target,
        prompt: await testPrompt({ context, head: head.files, pages }, target, finding),
        attempts: wishes.attempts ?? 1,
        problemsWith: (source) => problemsWith(source, target, head),
      };
    };
    return { context, tests: { forChange: await requestFor(), forFinding: requestFor } };
  });
}

/** The changed files. For `--file`, a path with no change stands for all that it holds. */
async function filesUnderReview(change: Change): Promise<ChangedFile[]> {
  const { files, input, description } = change.snapshot;
  if (files.length > 0) return files;
  const chosen = repositoryPathOf(change.store.repository, input.value ?? "");
  const head = await change.head();
  const whole = [...head.pick([chosen, ...head.below(chosen)])].flatMap(([path, entry]): ChangedFile[] => {
    const version = entry && { path, ...entry };
    return version ? [{ path, status: "modified", base: version, head: version }] : [];
  });
  if (whole.length > 0) return whole;
  throw cannotStart(
    "GIT_EMPTY_CHANGE",
    `There is nothing to review in ${description}.`,
    "Name a file that exists, and that Git does not ignore.",
  );
}
