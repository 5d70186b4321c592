export { AppGenerator as default } from "../../dist/wizard/app-generator.js";
