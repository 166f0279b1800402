import fs from "node:fs";
import os from "node:os";
import type Docker from "dockerode";
import { keyOf } from "../../../support/digest.ts";
import { isRunning } from "../../../support/lock.ts";

const OWNER_LABEL = "changeforge.owner";
const GRACE_MS = 60 * 60 * 1000;

/** Two jobs in containers may share a host name and an engine, and still not see each other's processes. */
function thisMachine(): string {
  const processes = process.platform === "linux" ? fs.readlinkSync("/proc/self/ns/pid") : "";
  return keyOf(os.hostname(), processes);
}

/** Says whose a container is, and by when its run will have removed it. */
export const ownerLabel = (lifetimeMs: number) => ({
  [OWNER_LABEL]: [thisMachine(), process.pid, Date.now() + lifetimeMs].join("-"),
});

function isAbandoned({ Labels, State }: Docker.ContainerInfo): boolean {
  const [machine, pid, deadline] = Labels[OWNER_LABEL]?.split("-") ?? [];
  if (Date.now() > Number(deadline) + GRACE_MS) return true;
  // A container ends when its connection does, which is all that we can see of a run elsewhere.
  return machine === thisMachine() ? !isRunning(Number(pid)) : State === "exited";
}

/** A failure is left for the next run's sweep. */
export async function removeContainer(container: Docker.Container): Promise<void> {
  await container.remove({ force: true, v: true }).catch(() => {});
}

/** Removes the containers that killed runs left. */
export async function removeAbandoned(docker: Docker): Promise<void> {
  const ours = await docker.listContainers({ all: true, filters: { label: [OWNER_LABEL] } });
  await Promise.all(ours.filter(isAbandoned).map(({ Id }) => removeContainer(docker.getContainer(Id))));
}
