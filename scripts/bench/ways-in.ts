import path from "node:path";
import { pathToFileURL } from "node:url";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import type { CallToolResult } from "@modelcontextprotocol/sdk/types.js";
import { measure, ownMsOf, peakMbOf } from "./measure.ts";

/** One operation, as each interface spells it. Not all of them have each one. */
export interface Operation {
  command: string;
  library?: [name: string, options?: object];
  tool?: [name: string, input?: Record<string, unknown>];
}

export interface Reading {
  ms: number;
  ownMs: number;
  peakMb: number;
}

const BINARY = path.resolve("dist/changeforge");
const LIBRARY = pathToFileURL("dist/library/index.js").href;

/** The binary, the library on Node and a running MCP server, on one repository. */
export async function waysInto(cwd: string, env: Record<string, string>) {
  const transport = new StdioClientTransport({ command: BINARY, args: ["mcp", "--execute"], cwd, env });
  const client = new Client({ name: "bench", version: "1" });
  await client.connect(transport);

  const run = async (line: string[]): Promise<Reading> => {
    const { ms, peakMb, stdout, stderr, exitCode } = await measure(line, cwd, env);
    if (exitCode !== 0) throw new Error(`${line.at(-1)}: ${stdout.slice(0, 500)}${stderr.slice(-500)}`);
    return { ms, peakMb, ownMs: ownMsOf(ms, JSON.parse(stdout).timings) };
  };
  return {
    binary: ({ command }: Operation) => run([BINARY, ...command.split(" "), "--json"]),
    /** In a new process, so Node's start and the import count too. */
    library({ library: [name, options = {}] = [""] }: Operation) {
      const call = `console.log(JSON.stringify(await (await import("${LIBRARY}")).${name}(${JSON.stringify(options)})))`;
      return name ? run(["node", "--input-type=module", "-e", call]) : undefined;
    },
    async mcp({ tool: [name, input = {}] = [""] }: Operation): Promise<Reading | undefined> {
      if (!name) return undefined;
      const call = async (tool: string, given: Record<string, unknown>) => {
        const result = (await client.callTool({ name: tool, arguments: given }, undefined, {
          timeout: 600_000,
        })) as CallToolResult;
        if (result.isError) throw new Error(JSON.stringify(result.content));
      };
      const startedAt = performance.now();
      await call(name, input);
      const ms = performance.now() - startedAt;
      // A tool's answer leaves the timings out, and the stored run has them.
      const stored = name === "prove" && JSON.parse((await measure([BINARY, "inspect", "--json"], cwd, env)).stdout);
      return { ms, ownMs: ownMsOf(ms, stored?.summary?.timings), peakMb: peakMbOf(transport.pid) };
    },
    [Symbol.asyncDispose]: () => client.close(),
  };
}
