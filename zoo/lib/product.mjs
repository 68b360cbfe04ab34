// Runs the product on one case, in a folder of its own, with a browser that stays on loopback.
import { execFile, execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** Widgets ask for fonts and icons on the internet. */
export const LOOPBACK_ONLY = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1";
const RUN_LIMIT_MS = 240_000;

export const browserPath = () =>
  process.env.CHATBOT_BROWSER ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();

/** In kB, on Linux and while the process lives. @param {number | undefined} id */
function peakMemory(id) {
  try {
    return Number(readFileSync(`/proc/${id}/status`, "utf8").match(/VmHWM:\s*(\d+)/)?.[1]) || undefined;
  } catch {
    return undefined;
  }
}

/** @param {string} bin @param {object} testCase @param {Record<string, string>} secrets */
export async function runProduct(bin, testCase, secrets = {}) {
  const dir = mkdtempSync(join(tmpdir(), "zoo-run-"));
  writeFileSync(join(dir, "case.json"), JSON.stringify(testCase, null, 2));
  writeFileSync(join(dir, "browser"), `#!/bin/sh\nexec '${browserPath()}' '${LOOPBACK_ONLY}' "$@"\n`, { mode: 0o755 });
  const env = { ...process.env, ...secrets, CHATBOT_BROWSER: join(dir, "browser") };
  const args = ["run", "case.json", "--judge", "rules", "--json", "result.json"];
  let peakKb = NaN;
  const { exitCode, stderr } = await new Promise((resolve) => {
    const options = { cwd: dir, env, timeout: RUN_LIMIT_MS, maxBuffer: 2 ** 28 };
    const child = execFile(bin, args, options, (error, _, text) =>
      resolve({ exitCode: error ? error.code : 0, stderr: text || error?.message }),
    );
    const sampling = setInterval(() => (peakKb = peakMemory(child.pid) ?? peakKb), 50);
    child.on("close", () => clearInterval(sampling));
  });
  writeFileSync(join(dir, "stderr.txt"), stderr ?? "");
  if (!existsSync(join(dir, "result.json"))) throw new Error(`no result: ${stderr?.trim().split("\n").at(-1)}`);
  return { result: JSON.parse(readFileSync(join(dir, "result.json"), "utf8")), exitCode, dir, peakKb };
}
