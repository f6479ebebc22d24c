import { spawn } from "node:child_process";
import { readFileSync, readdirSync, realpathSync } from "node:fs";
import { join } from "node:path";

// A store that is gone or damaged must not stop the agent.
function attempt(read, fallback) {
  try {
    return read();
  } catch {
    return fallback;
  }
}

function readJSON(path) {
  return attempt(() => JSON.parse(readFileSync(path, "utf8")));
}

// loadPlugins returns the plugins that hold in a folder, a project's before the user's.
function loadPlugins(folder) {
  const dir = join(settings.store, "agents", settings.agent);
  const sets = attempt(() => readdirSync(dir), [])
    .map((name) => readJSON(join(dir, name, "set.json")))
    .filter(Boolean)
    .sort((a, b) => a.everywhere - b.everywhere);
  const here = attempt(() => realpathSync(folder), folder) + "/";
  const [, switches = {}] =
    sets
      .flatMap((set) => Object.entries(set.trees ?? {}))
      .filter(([root]) => here.startsWith(root + "/"))
      .sort(([a], [b]) => b.length - a.length)[0] ?? [];
  return sets
    .flatMap((set) => Object.entries(set.views ?? {}).filter(([id]) => switches[id] ?? set.everywhere))
    .map(([, root]) => ({ root, ...readJSON(join(root, ".plugrack", "index.json")) }))
    .filter((plugin) => plugin.hooks);
}

function skillFolders(plugins) {
  return plugins.flatMap((plugin) => (plugin.skills ?? []).map((skill) => join(plugin.root, skill)));
}

// servers returns pairs of name and entry. A direct server's headers get their variables here.
function servers(plugins) {
  const fill = (text) => text.replace(/\$\{(\w+)(?::-([^}]*))?\}/g, (_, name, fallback = "") => process.env[name] || fallback);
  const all = Object.assign({}, ...plugins.map((plugin) => plugin.servers).reverse());
  return Object.entries(all).map(([name, server]) => {
    const headers = server.headers && Object.fromEntries(Object.entries(server.headers).map(([key, text]) => [key, fill(text)]));
    return [name, { ...server, headers }];
  });
}

function runPluginHooks({ command, store }, event, input) {
  return new Promise((resolve) => {
    const child = spawn(command[0], [...command.slice(1), event], { cwd: input.cwd, env: { ...process.env, PLUGRACK_HOME: store } });
    const output = [];
    const errors = [];
    const fail = (cause) => resolve({ systemMessage: `plugrack could not run a ${event} hook: ${cause}` });
    child.stdout.on("data", (chunk) => output.push(chunk));
    child.stderr.on("data", (chunk) => errors.push(chunk));
    child.on("error", fail);
    child.on("close", () => {
      const verdict = attempt(() => JSON.parse(Buffer.concat(output)));
      verdict ? resolve(verdict) : fail(Buffer.concat(errors));
    });
    child.stdin.on("error", () => {}); // the end of the process tells why
    child.stdin.end(JSON.stringify(input));
  });
}

// runHooks reports one of Claude Code's events to every plugin that has a hook for it.
// In the result, blocked and question are reasons, context is for the model and message for the user.
async function runHooks(plugins, event, input) {
  const listeners = plugins.filter((plugin) => plugin.hooks.events?.includes(event));
  const verdicts = await Promise.all(listeners.map((plugin) => runPluginHooks(plugin.hooks, event, input)));
  const texts = (pick) => verdicts.map(pick).filter(Boolean).join("\n");
  const stopped = texts((v) => v.continue === false && (v.stopReason || "a plugin's hook has stopped this"));
  return {
    stopped,
    blocked: texts((v) => v.decision === "block" && v.reason) || stopped,
    question: texts((v) => v.decision === "ask" && (v.reason || "a plugin's hook wants you to confirm this")),
    context: texts((v) => v.hookSpecificOutput?.additionalContext),
    message: texts((v) => v.systemMessage),
    input: Object.assign({}, ...verdicts.map((v) => v.hookSpecificOutput?.updatedInput)),
  };
}
