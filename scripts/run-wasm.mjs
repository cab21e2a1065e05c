// Runs a wasm32-unknown-unknown test program under Node, for cargo: `node run-wasm.mjs FILE`.
// Such a program cannot print. A failed test traps, and the stack trace names it.
import { readFile } from "node:fs/promises";

Error.stackTraceLimit = 40;
const { instance } = await WebAssembly.instantiate(await readFile(process.argv[2]));
process.exitCode = instance.exports.main(0, 0);
