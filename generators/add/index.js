export { AddGenerator as default } from "../../dist/wizard/add-generator.js";
