import "./entry.js";
import { answerQueries } from "./explore/server/child.js";

answerQueries();
