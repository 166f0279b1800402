import fs from "node:fs";
import type { Repository } from "../change/repository.ts";
import { cannotStart } from "../support/errors.ts";
import { nameSome } from "../support/text.ts";

/** action.yml starts the step that proves without these. */
export const TOKEN_VARIABLES = [
  "GITHUB_TOKEN",
  "GH_TOKEN",
  "GH_ENTERPRISE_TOKEN",
  "GITHUB_ENTERPRISE_TOKEN",
  "ACTIONS_ID_TOKEN_REQUEST_TOKEN",
  "ACTIONS_RUNTIME_TOKEN",
];

/** What is written to these files steers later steps, which do have the token. */
const COMMAND_FILES = ["GITHUB_ENV", "GITHUB_PATH", "GITHUB_OUTPUT", "GITHUB_STATE", "GITHUB_STEP_SUMMARY"];

const exposed = (message: string, hint: string) => cannotStart("ACTION_TOKEN_EXPOSED", message, hint);

/** Throws where the workflow left the token within reach of tests that run on the host. */
export async function requireTokenOutOfReach({ git }: Repository, token: string | undefined): Promise<void> {
  const settings = await git.fields(["config", "--local", "--includes", "--list", "-z"]);
  // actions/checkout leaves a token in a header, or a key in the SSH command. A line break parts name and value.
  const isCredential = (setting: string) =>
    /^http\.(.*\.)?extraheader\nauthorization:|^core\.sshcommand\n.* -i /i.test(setting) ||
    (token && setting.includes(token));
  if (settings.some(isCredential)) {
    const hint = "Add `persist-credentials: false` to actions/checkout.";
    throw exposed("The checkout holds credentials, which the tests could read.", hint);
  }
  const leftBehind = [...TOKEN_VARIABLES, "CHANGEFORGE_INPUTS"];
  const holders = Object.keys(process.env).filter(
    (name) => token && !leftBehind.includes(name) && process.env[name]?.includes(token),
  );
  if (holders.length > 0)
    throw exposed(`The tests would get the token in ${nameSome(holders)}.`, "Set that only on the steps that need it.");
}

/** Hides the runner's command files from project code, and voids whatever was written to them meanwhile. */
export function isolateStep(): Disposable {
  // Deleting a variable would not do: on Linux, any child can read what this process was started with.
  const tokens = TOKEN_VARIABLES.filter((name) => process.env[name]);
  if (tokens.length > 0)
    throw exposed(`The step that runs the tests was started with ${nameSome(tokens)}.`, "Start it as action.yml does.");
  const files = COMMAND_FILES.flatMap((name) => process.env[name] || []);
  for (const name of COMMAND_FILES) delete process.env[name];
  return {
    [Symbol.dispose]() {
      for (const file of files) fs.writeFileSync(file, "");
    },
  };
}
