// The Khronos validator. Usage: validate.mjs FILE...
// Prints one list per file, holding each error as "CODE pointer".
import { readFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import validator from "gltf-validator";

async function errors(file) {
  const report = await validator.validateBytes(new Uint8Array(await readFile(file)), {
    maxIssues: 0,
    externalResourceFunction: async (uri) => new Uint8Array(await readFile(join(dirname(file), decodeURIComponent(uri)))),
  });
  return report.issues.messages
    .filter((issue) => issue.severity === 0)
    .map((issue) => `${issue.code} ${issue.pointer ?? ""}`);
}

const reports = [];
for (const file of process.argv.slice(2)) reports.push(await errors(file));
console.log(JSON.stringify(reports));
