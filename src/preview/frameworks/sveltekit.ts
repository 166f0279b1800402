import { groupBy } from "../../support/collections.ts";
import { folderOf, foldersUpFrom } from "../../support/paths.ts";
import { capturing, type Framework, isGroup, matching, routeOf } from "./framework.ts";

const PAGE = /^src\/routes\/((?:[^/]+\/)*)\+page(?:@[^/]*)?\.(?:svelte|svx|md)$/;
const LOADER = /^src\/routes\/(.+\/)?\+page(\.server)?\.[jt]s$/;
const LAYOUT = /^src\/routes\/(.+\/)?\+(layout|error)[^/]*$/;
const EVERY_REQUEST = /^src\/(app\.html|hooks(\.server|\.client)?\.[jt]s)$/;

export const sveltekit: Framework = {
  name: "SvelteKit",
  packages: ["@sveltejs/kit"],
  folders: ["src/routes"],
  settings: /^svelte\.config\.\w+$/,
  pagesOf({ files }) {
    const loaders = groupBy(matching(files, LOADER), folderOf);
    const layouts = groupBy(matching(files, LAYOUT), folderOf);
    const shared = matching(files, EVERY_REQUEST);
    return capturing(files, PAGE).map(({ file, stem }) => ({
      route: routeOf(stem.split("/").filter((segment) => !isGroup(segment))),
      file,
      wrappers: [
        ...(loaders.get(folderOf(file)) ?? []),
        ...foldersUpFrom(folderOf(file)).flatMap((folder) => layouts.get(folder) ?? []),
        ...shared,
      ],
    }));
  },
};
