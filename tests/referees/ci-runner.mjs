// Runs the shell steps of action.yml, the example workflow's first step, or the test step of the Azure Pipelines
// example, as those services would.
// usage: ci-runner.mjs FILE VALUES, where VALUES is a JSON object of what its expressions and macros stand for.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { parse } from "yaml";

const [file, given] = process.argv.slice(2);
const definition = parse(readFileSync(file, "utf8"));
const values = JSON.parse(given);
const fill = (text) =>
  String(text)
    .replace(/\$\{\{ (\S+) \}\}/g, (_, name) => values[name] ?? "")
    .replace(/\$\(([\w.]+)\)/g, (macro, name) => values[name] ?? macro);

async function bash(flags, script, env) {
  const own = Object.entries(env).map(([name, value]) => [name, fill(value)]);
  const shell = spawn("bash", [...flags, "-c", script], {
    env: { ...process.env, ...Object.fromEntries(own) },
    stdio: "inherit",
  });
  process.on("SIGINT", () => shell.kill("SIGINT"));
  [process.exitCode] = await once(shell, "exit");
}

async function runAction() {
  for (const [name, input] of Object.entries(definition.inputs)) values[`inputs.${name}`] ??= fill(input.default ?? "");
  const env = {
    GITHUB_ACTION_PATH: dirname(file),
    GITHUB_OUTPUT: resolve("step"),
    GITHUB_STEP_SUMMARY: resolve("summary.md"),
  };
  for (const step of definition.runs.steps) {
    const needed = step.if?.match(/^(\S+) != ''/)[1];
    if (process.exitCode || (needed && !values[needed])) continue;
    writeFileSync("step", "");
    await bash(["-eo", "pipefail"], step.run, { ...env, ...step.env });
    for (const [, name, value] of readFileSync("step", "utf8").matchAll(/^([\w-]+)=(.*)$/gm)) {
      values[`steps.${step.id}.outputs.${name}`] = value;
    }
  }
  const outputs = Object.entries(definition.outputs).map(([name, { value }]) => [name, fill(value)]);
  writeFileSync("outputs.json", JSON.stringify(Object.fromEntries(outputs)));
}

if (definition.runs) await runAction();
else if (definition.jobs) {
  const [step] = definition.jobs.test.steps;
  await bash(["-eo", "pipefail"], step.run, step.env);
} else {
  const step = definition.steps.find(({ env }) => env);
  // These two are for the reader to adapt.
  await bash([], fill(step.bash), {
    ...step.env,
    CHATBOT_ALLOWED_HOSTS: "127.0.0.1",
    CHATBOT_BROWSER: process.env.CHATBOT_BROWSER ?? "",
  });
}
