import { strFromU8, unzipSync } from "fflate";
import { readBytes } from "../../support/files.ts";
import type { TestResult } from "../results.ts";

interface TraceEntry {
  snapshot?: {
    _apiRequest?: boolean;
    request: { url: string; method: string; headers: { name: string; value: string }[] };
    response: { status: number; _failureText?: string };
  };
}

export interface TracedRequest {
  url: URL;
  method: string;
  status: number;
  /** The test opened this page, or made the request itself. */
  isVisit: boolean;
  /** The test ended first. */
  isUnanswered: boolean;
}

function requestIn({ snapshot }: TraceEntry): TracedRequest | [] {
  if (!snapshot || !URL.canParse(snapshot.request.url)) return [];
  const { request, response } = snapshot;
  const isPage = request.headers.some(
    ({ name, value }) => /^(accept|rsc)$/i.test(name) && /^(text\/html|1$)/.test(value),
  );
  const isPrefetch = request.headers.some(({ name }) => /prefetch/i.test(name));
  const isOwnRequest = snapshot._apiRequest || !("_frameref" in snapshot || "pageref" in snapshot);
  return {
    url: new URL(request.url),
    method: request.method,
    status: response.status,
    isVisit: (isPage && !isPrefetch) || isOwnRequest,
    isUnanswered: response.status === -1 && !response._failureText,
  };
}

/** What a test asked the network for. Only a failed one has a trace to tell. */
export function requestsOf({ attachments = [] }: TestResult): TracedRequest[] {
  const trace = attachments.find(({ kind }) => kind === "trace");
  const archive = trace && readBytes(trace.path);
  const logs = archive
    ? unzipSync(archive, { filter: ({ name, originalSize }) => name.endsWith(".network") && originalSize < 2 ** 26 })
    : {};
  const lines = Object.values(logs).flatMap((log) => strFromU8(log).split("\n").filter(Boolean));
  return lines.flatMap((line) => requestIn(JSON.parse(line)));
}
