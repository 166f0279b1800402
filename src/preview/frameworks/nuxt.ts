import { isDefined, once, remember, unique } from "../../support/collections.ts";
import { foldersUpFrom, joinPath, relativeTo } from "../../support/paths.ts";
import { type App, capturing, type Framework, isGroup, matching, routeOf, segmentsOf } from "./framework.ts";

const inSource = (pattern: string) => new RegExp(`^(?:app/|src/)?${pattern}$`);
const CONFIG = /^nuxt\.config\.\w+$/;
const PAGE = inSource("pages/(.+?)(?:\\.client|\\.server)?\\.(?:vue|[jt]sx)");
const ROOT = inSource("app\\.vue");
const EVERY_PAGE = inSource("(app\\.vue|app\\.config\\.\\w+|plugins/.+|middleware/.+\\.global\\.\\w+)");
const LAYOUT = inSource("layouts/(.+)\\.vue");
const COMPONENT = inSource("components/(.+?)(?:\\.client|\\.server|\\.global)?\\.(?:vue|[jt]sx?)");
const AUTO_IMPORTED = inSource("(?:shared/)?(?:composables|utils|stores)/(.+)\\.[jt]s");

const textOf = async ({ source, folder }: App, file: string) => (await source.files.text(joinPath(folder, file))) ?? "";

/** `<BaseButton>`, `<base-button>` and `<LazyBaseButton>` are one name. */
const normalized = (name: string) => name.replace(/^(Lazy(?=[A-Z])|lazy-)|[-_]/g, "").toLowerCase();

/** Nuxt puts a component's folders before its name, less those that the name repeats. */
async function namesOf({ source, folder }: App, file: string): Promise<string[]> {
  const component = COMPONENT.exec(file)?.[1];
  if (component) {
    const parts = segmentsOf(component);
    return parts.map((_, kept) => [...parts.slice(0, kept), parts.at(-1)].join(""));
  }
  const stem = AUTO_IMPORTED.exec(file)?.[1];
  const script = stem && (await source.script(joinPath(folder, file)));
  return script ? [...script.exports().names].map((name) => (name === "default" ? stem : name)) : [];
}

async function filesByWord(app: App): Promise<Map<string, string[]>> {
  const users = new Map<string, string[]>();
  const read = async (file: string) => {
    const text = await textOf(app, file);
    const tags = text.match(/(?<=<)[A-Za-z][\w-]*/g) ?? [];
    for (const word of unique(tags.map(normalized))) remember(users, `<${word}`, () => []).push(file);
    for (const word of unique(text.match(/[\w$]+/g) ?? [])) remember(users, normalized(word), () => []).push(file);
  };
  await Promise.all(matching(app.files, /^(?!server\/).*\.(vue|[jt]sx?)$/).map(read));
  return users;
}

async function stylesheetsOf(app: App): Promise<string[]> {
  const [config = ""] = matching(app.files, CONFIG);
  const specifiers = (await textOf(app, config)).match(/(?<=["'])[^"'\s]{1,300}\.(s?css|sass|less)(?=["'])/g) ?? [];
  return specifiers
    .map((specifier) => app.source.resolve(specifier, joinPath(app.folder, config)).file)
    .filter(isDefined)
    .map((file) => relativeTo(app.folder, file));
}

export const nuxt: Framework = {
  name: "Nuxt",
  packages: ["nuxt"],
  settings: CONFIG,
  async pagesOf(app) {
    const shared = [...matching(app.files, EVERY_PAGE), ...(await stylesheetsOf(app))];
    const layouts = new Map(capturing(app.files, LAYOUT).map(({ file, stem }) => [stem.replaceAll("/", "-"), file]));
    const pages = capturing(app.files, PAGE);
    if (pages.length === 0) return matching(app.files, ROOT).map((file) => ({ route: "/", file, wrappers: shared }));
    const byStem = new Map(pages.map(({ file, stem }) => [stem, file]));
    return Promise.all(
      pages.map(async ({ file, stem }) => {
        const layout = (await textOf(app, file)).match(/\blayout: *["']([\w-]+)/)?.[1] ?? "default";
        const parents = foldersUpFrom(stem).map((above) => byStem.get(above));
        const segments = segmentsOf(stem).filter((segment) => !isGroup(segment));
        return {
          route: routeOf(segments.map((segment) => segment.replace(/^_(.*)/, "[$1]"))),
          file,
          wrappers: [...parents, layouts.get(layout), ...shared].filter(isDefined),
        };
      }),
    );
  },
  implicitUsersIn(app) {
    const index = once(() => filesByWord(app));
    return async (file) => {
      const prefix = COMPONENT.test(file) ? "<" : "";
      const names = await namesOf(app, file);
      const users = names.length > 0 ? await index() : undefined;
      return names.flatMap((name) => users?.get(prefix + normalized(name)) ?? []);
    };
  },
};
