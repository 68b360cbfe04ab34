// Prints the prompts that a rules file gives for each payload on standard input, by the published filter grammar.
// A payload that has a `sample` is one of GitHub's own examples of that event and action, with the rest merged in.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";

const events = createRequire(import.meta.url)("@octokit/webhooks-examples");
const [{ executions }] = JSON.parse(readFileSync(process.argv[2], "utf8"));

const at = (payload, path) =>
  path.match(/"[^"]*"|[^.]+/g).reduce((outer, key) => outer?.[key.replaceAll('"', "")], payload);

function holds(payload, condition) {
  const [, path, operator, literal] = condition.match(/^(.+?)(==|!\*=|\*=|\?$)'?([^']*)'?$/);
  const value = at(payload, path);
  if (operator === "?") return value != null;
  if (operator === "==") return value === literal;
  return (typeof value === "string" && value.includes(literal)) === (operator === "*=");
}

function complete({ sample, ...changes }) {
  if (!sample) return changes;
  const example = events.find(({ name }) => name === sample[0]).examples.find(({ action }) => action === sample[1]);
  return {
    ...example,
    ...Object.fromEntries(Object.entries(changes).map(([key, part]) => [key, { ...example[key], ...part }])),
  };
}

for (const payload of JSON.parse(readFileSync(0, "utf8")).map(complete)) {
  const matches = ({ rule }) => rule.split("&&").every((condition) => holds(payload, condition));
  const prompt = (execution) =>
    execution["use-inputs"].reduce(
      (text, { name, value }) => text.replace(`{{${name}}}`, at(payload, value)),
      execution["execute-prompt"],
    );
  console.log(
    executions
      .filter((execution) => execution["match-any"].some(matches))
      .map(prompt)
      .join(" and ") || "-",
  );
}
