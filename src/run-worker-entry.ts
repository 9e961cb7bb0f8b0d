import "./entry.js";
import "./run/run-worker.js";
