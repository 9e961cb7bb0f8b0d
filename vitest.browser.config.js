import { defineConfig } from "vitest/config";
import base from "./vitest.config.js";

// These need Chromium, on PATH or named by $CHROMIUM, so `npm test` leaves them out.
export default defineConfig({ plugins: base.plugins, test: { ...base.test, include: ["test/browser/*.browser.ts"] } });
