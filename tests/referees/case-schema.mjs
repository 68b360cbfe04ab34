// usage: case-schema.mjs CASE...
// Prints whether each case is valid by the JSON Schema on standard input.

import { json } from "node:stream/consumers";
import Ajv from "ajv";

const validate = new Ajv({ strictTypes: false }).compile(await json(process.stdin));
console.log(
  process.argv
    .slice(2)
    .map((one) => validate(JSON.parse(one)))
    .join(),
);
