import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { defineConfig, type Plugin } from "vite";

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

export default defineConfig({
  plugins: [precompress],
  build: {
    target: "es2024",
    // The content security policy allows no `data:` address.
    assetsInlineLimit: 0,
    reportCompressedSize: false,
    chunkSizeWarningLimit: 800,
    rolldownOptions: { checks: { moduleLevelDirective: false, pluginTimings: false } },
  },
});
