import { spawn } from "node:child_process";

const COMMAND = [];
const ACTING_TOOLS = /bash|powershell|edit|write|patch/i;

// Resolves to the text for the model and the line for the user. A fault gives neither, and never stops the agent.
// Before a tool, any text for the model is the reason why the tool is not to run.
function runHook(event) {
  return new Promise((resolve) => {
    const options = { stdio: ["pipe", "pipe", "ignore"], timeout: 10000, windowsHide: true };
    const child = spawn(COMMAND[0], COMMAND.slice(1), options);
    let output = "";
    child.stdout.on("data", (chunk) => (output += chunk));
    child.on("error", () => resolve(""));
    child.on("close", () => resolve(output));
    child.stdin.on("error", () => {});
    child.stdin.end(JSON.stringify(event));
  })
    .then((output) => JSON.parse(output || "{}"))
    .catch(() => ({}))
    .then(({ hookSpecificOutput: output, systemMessage: notice }) => ({
      context: output?.additionalContext ?? output?.permissionDecisionReason ?? "",
      notice,
    }));
}
