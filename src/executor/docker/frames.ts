// A frame is two lengths, a JSON header, and a body of bytes.

const PREFIX_BYTES = 8;

/** Comes before our first frame, since an engine may pass the end of the HTTP request on to the container. */
export const START_MARK = 0;

export function encodeFrame(header: object, body: Uint8Array = Buffer.alloc(0)): Buffer {
  const json = Buffer.from(JSON.stringify(header));
  const prefix = Buffer.alloc(PREFIX_BYTES);
  prefix.writeUInt32BE(json.length, 0);
  prefix.writeUInt32BE(body.length, 4);
  return Buffer.concat([prefix, json, body]);
}

/** Gathers a stream's chunks into records, each of which says in its prefix how long the rest of it is. */
function recordReader(lengthOf: (prefix: Buffer) => number, onRecord: (prefix: Buffer, rest: Buffer) => void) {
  const prefix = Buffer.alloc(PREFIX_BYTES);
  let target = prefix;
  let filled = 0;
  return (chunk: Buffer): void => {
    for (let offset = 0; offset < chunk.length || filled === target.length; ) {
      const copied = chunk.copy(target, filled, offset);
      offset += copied;
      filled += copied;
      if (filled < target.length) return;
      const whole = target;
      [target, filled] = [whole === prefix ? Buffer.allocUnsafe(lengthOf(prefix)) : prefix, 0];
      if (whole !== prefix) onRecord(prefix, whole);
    }
  };
}

/** Returns a function that takes a stream's chunks. It throws at a frame that is malformed or over `maxBytes`. */
export const frameReader = (onFrame: (header: unknown, body: Buffer) => void, maxBytes = Number.POSITIVE_INFINITY) =>
  recordReader(
    (prefix) => {
      const length = prefix.readUInt32BE(0) + prefix.readUInt32BE(4);
      if (length > maxBytes) throw new Error(`a message of ${length} bytes`);
      return length;
    },
    (prefix, rest) => {
      const bodyStart = prefix.readUInt32BE(0);
      onFrame(JSON.parse(rest.toString("utf8", 0, bodyStart)), rest.subarray(bodyStart));
    },
  );

/** The engine's own framing of stdout and stderr. dockerode's reader copies all that it holds for every record. */
export const streamsReader = (stdout: (bytes: Buffer) => void, stderr: (bytes: Buffer) => void) =>
  recordReader(
    (prefix) => prefix.readUInt32BE(4),
    (prefix, bytes) => (prefix[0] === 1 ? stdout : stderr)(bytes),
  );
