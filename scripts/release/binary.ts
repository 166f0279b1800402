import path from "node:path";

export const ROOT = path.join(import.meta.dir, "../..");

/** ssh2 tries optional addons, which fit only the machine that built them, and does without when they throw. */
export const WITHOUT_ADDONS: Bun.BunPlugin = {
  name: "without-addons",
  setup(build) {
    // An addon that was never built cannot be resolved.
    build.onResolve({ filter: /\/Release\/\w+\.node$/ }, () => ({ path: "addon", namespace: "addon" }));
    build.onLoad({ filter: /./, namespace: "addon" }, () => ({
      loader: "js",
      contents: 'throw new Error("No addon is bundled.");',
    }));
  },
};

/**
 * The bundler would write the build machine's paths into CommonJS packages, for features of theirs that we do not use.
 * These lead nowhere, where a relative path would lead into the user's project.
 */
export const WITHOUT_BUILD_PATHS = { __dirname: '"/dev/null"', __filename: '"/dev/null/bundled.js"' };

/** Compiles the binary, by default for this machine and with the Bun that is running. */
export async function compileBinary(options: Bun.CompileBuildOptions): Promise<void> {
  await Bun.build({
    entrypoints: [path.join(ROOT, "src/main.ts")],
    format: "esm",
    splitting: true,
    minify: { whitespace: true, syntax: true },
    bytecode: true,
    plugins: [WITHOUT_ADDONS],
    define: WITHOUT_BUILD_PATHS,
    compile: {
      ...options,
      // By default a compiled binary obeys the `bunfig.toml` and `.env` of whatever folder it is started in.
      autoloadBunfig: false,
      autoloadDotenv: false,
      autoloadPackageJson: true,
      // Most of our code runs once. Optimising it would take a core from the tests, and be done too late to pay.
      jitPolicy: 8,
    },
  });
}
