import type { Journey, Receipt } from "../../preview/receipt.ts";
import { folderOf, relativeTo } from "../../support/paths.ts";
import { count } from "../../support/text.ts";
import { passedLast, seconds, toneOf } from "../wording.ts";
import { html, linkTo } from "./markup.ts";
import { badge, output, picture, type Section } from "./page.ts";

function cardFor(
  receipt: Receipt,
  { route, outcome, notes, status, title, durationMs, screenshot, comparison }: Journey,
) {
  const views = [
    ["Before", comparison?.before],
    [comparison ? "After" : "Preview", screenshot],
    [`Difference: ${count(comparison?.changedPixels ?? 0, "pixel")}`, comparison?.difference],
  ] as const;
  const pictures = views.flatMap(([label, file]) =>
    file
      ? html`<div class="pad"><p class="soft">${label}</p>${picture(linkTo(relativeTo(folderOf(receipt.report), file)), `${route}, ${label}`)}</div>`
      : [],
  );
  const facts = [
    receipt.routes.find((each) => each.route === route)?.reason,
    status && `status ${status}`,
    title,
    seconds(durationMs),
  ];
  return html`<article class="card"><div class="pad">
<div class="title"><h3><code>${route}</code></h3>${badge(toneOf(outcome), outcome.replace("-", " "))}</div>
<p class="soft">${facts.filter(Boolean).join(" · ")}</p>${notes.length > 0 && output(notes.join("\n"))}</div>
${pictures.length > 0 && html`<div class="sides">${pictures}</div>`}</article>`;
}

export function routeSections(receipt: Receipt): Section[] {
  const body = passedLast(receipt.journeys).map((journey) => cardFor(receipt, journey));
  return body.length > 0 ? [{ id: "routes", title: "Routes", body }] : [];
}
