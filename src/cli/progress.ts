import { oneLine, paintFor } from "../report/terminal-text.ts";
import type { ProgressEvent } from "../support/activity.ts";

interface Progress extends Disposable {
  onEvent(event: ProgressEvent): void;
}

const FRAMES = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const paint = paintFor(process.stderr);
const write = (text: string) => process.stderr.write(text);

/** Progress goes to stderr: a live line per lane on a terminal, and plain lines in a pipe or CI. */
export const startProgress = (): Progress =>
  process.stderr.isTTY && !process.env.CI && process.env.TERM !== "dumb" ? liveProgress() : plainProgress();

function plainProgress(): Progress {
  const last = new Map<string, string>();
  return {
    onEvent(event) {
      if (event.type === "note") write(`${oneLine(event.message)}\n`);
      if (event.type !== "step" || last.get(event.lane) === event.message) return;
      last.set(event.lane, event.message);
      write(`[${event.lane}] ${oneLine(event.message)}\n`);
    },
    [Symbol.dispose]() {},
  };
}

function liveProgress(): Progress {
  const lanes = new Map<string, { message: string; since: number }>();
  let [drawn, frame] = [0, 0];
  const erase = () => (drawn > 0 ? `\x1b[${drawn}A\x1b[0J` : "");
  const draw = (above = "") => {
    const room = Math.max(10, (process.stderr.columns || 80) - 20);
    const lines = [...lanes]
      .sort(([a], [b]) => a.localeCompare(b))
      .map(([lane, { message, since }]) => {
        // Half the room is safe even for letters of double width, and a wrapped line could not be erased.
        const text = oneLine(message).slice(0, /[^ -~]/.test(message) ? room / 2 : room);
        return `${paint.cyan(FRAMES[frame % FRAMES.length] ?? "")} ${paint.bold(lane.padEnd(6))} ${text} ${paint.dim(`${Math.round((Date.now() - since) / 1000)} s`)}\n`;
      });
    write(erase() + above + lines.join(""));
    drawn = lines.length;
  };
  const timer = setInterval(() => {
    frame++;
    if (lanes.size + drawn > 0) draw();
  }, 90).unref();
  return {
    onEvent(event) {
      if (event.type === "note") draw(`${paint.dim(oneLine(event.message))}\n`);
      else if (event.type === "idle") lanes.delete(event.lane);
      else lanes.set(event.lane, { message: event.message, since: Date.now() });
    },
    [Symbol.dispose]() {
      clearInterval(timer);
      write(erase());
    },
  };
}
