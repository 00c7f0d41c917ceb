#!/usr/bin/env node
// Runs the binary from the package for this platform, and ends as that does.

const { spawn } = require("node:child_process");

/** @type {NodeJS.Signals[]} */
const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"];

/**
 * @param {string} message
 * @returns {never}
 */
function fail(message) {
  console.error(`error: ${message}`);
  process.exit(2);
}

/** @returns {string} */
function findBinary() {
  const name = `readygate-${process.platform}-${process.arch}`;
  try {
    return require.resolve(`${name}/readygate${process.platform === "win32" ? ".exe" : ""}`);
  } catch {
    return fail(`the package ${name}, which holds the binary, is not installed; install it, and do not omit optional dependencies`);
  }
}

const child = spawn(findBinary(), process.argv.slice(2), { stdio: "inherit" });
for (const signal of SIGNALS) {
  process.on(signal, () => child.kill(signal));
}
child.on("error", (error) => fail(`cannot run readygate: ${error.message}`));
child.on("exit", (code, signal) => {
  if (signal) {
    process.removeAllListeners(signal);
    process.kill(process.pid, signal);
  }
  process.exitCode = code ?? 2;
});
