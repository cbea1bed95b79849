// Firefox's own remote protocol, which needs no driver: JSON messages, each after its length.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

const PREFERENCES = {
  "marionette.port": 0, // Any that is free, on loopback.
  // The browser itself must ask nothing of the network either.
  "network.dns.disabled": true,
  "network.proxy.type": 0,
  "network.captive-portal-service.enabled": false,
  "network.connectivity-service.enabled": false,
  // It starts sooner with fewer processes.
  "browser.newtabpage.enabled": false,
  "browser.startup.page": 0,
  "dom.ipc.processPrelaunch.enabled": false,
};

/**
 * @param {import("node:child_process").ChildProcess} browser
 * @param {string} profile Its folder.
 */
async function portOf(browser, profile) {
  for (; browser.exitCode === null && browser.signalCode === null; await sleep(100)) {
    const port = Number(
      readFileSync(join(profile, "MarionetteActivePort"), { encoding: "utf8", flag: "a+" }),
    );
    if (port > 0) return port;
  }
  throw new Error("Firefox ended before it listened");
}

/** @param {import("node:net").Socket} socket */
async function* messagesOf(socket) {
  let bytes = Buffer.alloc(0);
  for await (const more of socket) {
    bytes = Buffer.concat([bytes, more]);
    for (let colon; (colon = bytes.indexOf(":")) > 0;) {
      const end = colon + 1 + Number(bytes.toString("utf8", 0, colon));
      if (end > bytes.length) break;
      yield JSON.parse(bytes.toString("utf8", colon + 1, end));
      bytes = bytes.subarray(end);
    }
  }
}

/**
 * Starts a headless Firefox. `send` takes one command at a time.
 * @param {string} program
 */
export async function startFirefox(program) {
  const profile = resolve(mkdtempSync("firefox-"));
  const lines = Object.entries(PREFERENCES).map(
    ([name, value]) => `user_pref("${name}", ${value});`,
  );
  writeFileSync(join(profile, "user.js"), lines.join("\n"));
  const browser = spawn(
    program,
    ["--headless", "--marionette", "--no-remote", "--profile", profile],
    {
      stdio: "ignore",
    },
  );
  process.on("exit", () => browser.kill());
  const socket = connect(await portOf(browser, profile), "127.0.0.1").setNoDelay();
  const messages = messagesOf(socket);
  await messages.next(); // Its greeting.

  let lastId = 0;
  /** @param {string} command */
  const send = async (command, parameters = {}) => {
    const text = JSON.stringify([0, ++lastId, command, parameters]);
    socket.write(`${Buffer.byteLength(text)}:${text}`);
    const { done, value: reply } = await messages.next();
    if (done) throw new Error(`Firefox ended during ${command}`);
    const [, , error, result] = reply;
    if (error) throw new Error(`${command}: ${error.message}`);
    return result?.value;
  };
  const close = async () => {
    socket.destroy();
    browser.kill();
    await once(browser, "exit");
    rmSync(profile, { recursive: true, maxRetries: 10 });
  };
  await send("WebDriver:NewSession", { timeouts: { script: 120_000 } });
  return { send, close };
}
