export { AppGenerator as default } from "../../dist/commands/wizard/app-generator.js";
