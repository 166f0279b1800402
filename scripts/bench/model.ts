import path from "node:path";
import { writeFile } from "../../src/support/files.ts";

/** A model on loopback that answers at once, and the variables that send the real Codex CLI to it. */
export function instantModel(home: string, generatedTest = "") {
  const service = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    async fetch(request) {
      if (!request.url.endsWith("/responses")) return new Response(null, { status: 404 });
      const wantsTest = (await request.text()).includes('"required":["source"]');
      const text = JSON.stringify(wantsTest ? { source: generatedTest } : { findings: [] });
      const item = { type: "message", role: "assistant", content: [{ type: "output_text", text }] };
      const events = [
        { type: "response.output_item.done", item },
        { type: "response.completed", response: { id: "1" } },
      ];
      return new Response(events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join(""));
    },
  });
  writeFile(
    path.join(home, "config.toml"),
    `model_provider = "bench"
check_for_update_on_startup = false
chatgpt_base_url = "${service.url}chatgpt/"
openai_base_url = "${service.url}v1"
analytics.enabled = false
otel.metrics_exporter = "none"
model_providers.bench = { name = "bench", base_url = "${service.url}v1", wire_api = "responses" }`,
  );
  const env = {
    PATH: process.env.PATH ?? "",
    HOME: home,
    CODEX_HOME: home,
    CHANGEFORGE_CACHE_DIR: path.join(home, "cache"),
  };
  return { env, [Symbol.asyncDispose]: () => service.stop() };
}
