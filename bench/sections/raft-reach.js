export { towardFigure8 as default } from "./symbolic.js";
