export { atLength as default } from "./symbolic.js";
