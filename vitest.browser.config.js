import { defineConfig } from "vitest/config";
import base from "./vitest.config.js";

// These need Chromium, on PATH or named by $CHROMIUM, so `npm test` leaves them out.
export default defineConfig({ resolve: base.resolve, test: { ...base.test, include: ["test/browser/*.browser.ts"] } });
