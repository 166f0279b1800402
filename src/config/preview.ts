import * as v from "valibot";
import { described, listOf, section, Text, wholeNumber } from "./fields.ts";

const MOST_ROUTES = 200;

/** A path on the preview, which cannot lead to another host or above the preview's own path. */
const Route = v.pipe(
  Text,
  v.maxLength(2000, "must be at most 2000 characters"),
  v.regex(/^\/(?!\/)[^\\\p{Cc}]*$/u, "must be a path that starts with one slash, such as /shop/42"),
  v.check((route) => !/\/(\.|%2e){2}([/?#]|$)/i.test(route), "must not hold .."),
);

export const Routes = v.pipe(listOf(Route), v.maxLength(MOST_ROUTES, `must name at most ${MOST_ROUTES} routes`));

// The config may come from the change under test, so no key here names a program, a host or a secret.
export const PreviewSchema = section({
  routes: described("Paths that `smoke` always visits.", v.optional(Routes, [])),
  maxRoutes: described("How many routes `smoke` visits.", v.optional(wholeNumber(1, MOST_ROUTES), 24)),
  concurrency: described("How many pages are open at once.", v.optional(wholeNumber(1, 16), 6)),
  timeoutMs: described("How long a page may take to load.", v.optional(wholeNumber(500, 300_000), 20_000)),
});

export type PreviewConfig = v.InferOutput<typeof PreviewSchema>;
