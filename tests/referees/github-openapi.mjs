// Holds requests and answers, given as JSON on standard input, to GitHub's own description of its API.
import Ajv from "ajv";
import addFormats from "ajv-formats";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";

const { description, exchanges } = JSON.parse(readFileSync(0, "utf8"));
const file = createRequire(import.meta.url).resolve(`@octokit/openapi/generated/${description}.json`);
// The description sets `nullable` without `type`, which the validator refuses.
const allowNull = (key, value) => {
  if (value?.nullable !== true) return value;
  delete value.nullable;
  return { anyOf: [{ type: "null" }, value] };
};
const api = JSON.parse(readFileSync(file, "utf8"), allowNull);
const ajv = addFormats(new Ajv({ strict: false, logger: false, validateSchema: false }));
ajv.addSchema({ components: { schemas: api.components.schemas } }, "api");

const follow = (part) =>
  part?.$ref
    ? part.$ref
        .split("/")
        .slice(1)
        .reduce((outer, key) => outer[key], api)
    : part;
const jsonSchemaOf = (part) => follow(part)?.content?.["application/json"]?.schema;

function* faultsIn(what, schema, value) {
  const check = ajv.compile(JSON.parse(JSON.stringify(schema).replaceAll('"#/', '"api#/')));
  if (!check(value)) yield `${what}: ${ajv.errorsText(check.errors)}`;
}

function operationOf(method, path) {
  for (const [template, operations] of Object.entries(api.paths)) {
    const match = path.match(
      `^${template.replace(/\{([\w-]+)\}/g, (_, name) => `(?<${name.replaceAll("-", "_")}>[^/]+)`)}$`,
    );
    const operation = operations[method.toLowerCase()];
    if (match && operation) return { operation, values: match.groups };
  }
}

function* faultsOf({ method, path, query, body, status, answer }) {
  const { operation, values } = operationOf(method, path) ?? {};
  if (!operation) return yield "there is no such operation";
  for (const [name, text] of Object.entries({ ...values, ...query })) {
    const schema = operation.parameters.map(follow).find((parameter) => parameter.name === name)?.schema;
    if (schema) yield* faultsIn(name, schema, schema.type === "integer" ? Number(text) : text);
    else yield `there is no parameter ${name}`;
  }
  const request = jsonSchemaOf(operation.requestBody);
  yield* faultsIn("request", request ? { ...request, additionalProperties: false } : { type: "null" }, body);
  // Statuses that any operation can give, such as 401, are described once and not under each.
  const general = status >= 300 ? { $ref: "#/components/schemas/basic-error" } : { not: {} };
  yield* faultsIn(`answer ${status}`, jsonSchemaOf(operation.responses[status]) ?? general, answer);
}

for (const exchange of exchanges) {
  for (const fault of faultsOf(exchange)) {
    console.log(`${exchange.method} ${exchange.path}: ${fault}`);
    process.exitCode = 1;
  }
}
