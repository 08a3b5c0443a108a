import { readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { defineConfig, type Plugin } from "vite";

// Under any other, such as a test run's, React is built with its slow checks for developers.
process.env.NODE_ENV = "production";

const DAY = 86_400_000;

/** The API sends these as they are, and so compresses nothing while it serves. */
const precompress: Plugin = {
  name: "precompress",
  writeBundle({ dir = "" }, bundle) {
    for (const [name, file] of Object.entries(bundle)) {
      if (!/\.(?:js|css)$/.test(name)) continue;
      writeFileSync(join(dir, `${name}.gz`), gzipSync(file.type === "chunk" ? file.code : file.source, { level: 9 }));
    }
  },
};

/** A page that is open during a build still asks for the last build's files, so those stay for a day. */
const prune: Plugin = {
  name: "prune",
  writeBundle({ dir = "" }) {
    const files = readdirSync(join(dir, "assets")).map((name) => join(dir, "assets", name));
    for (const file of files) if (statSync(file).mtimeMs < Date.now() - DAY) rmSync(file);
  },
};

export default defineConfig({
  plugins: [precompress, prune],
  build: {
    target: "es2024",
    emptyOutDir: false,
    // The content security policy allows no `data:` address.
    assetsInlineLimit: 0,
    license: { fileName: "licenses.md" },
    reportCompressedSize: false,
    chunkSizeWarningLimit: 800,
    rolldownOptions: { checks: { moduleLevelDirective: false, pluginTimings: false, ineffectiveDynamicImport: false } },
  },
});
