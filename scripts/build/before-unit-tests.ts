export { generateSearchPrograms as setup } from "./generated.ts";
