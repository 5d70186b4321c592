export { AddGenerator as default } from "../../dist/commands/wizard/add-generator.js";
