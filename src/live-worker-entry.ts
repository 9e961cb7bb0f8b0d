import "./entry.js";
import "./run/live/worker.js";
