// The permission that governs each built-in tool.
const permissions = {
  bash: "bash", read: "read", grep: "grep", glob: "glob", edit: "edit", write: "edit", apply_patch: "edit",
  webfetch: "webfetch", websearch: "websearch", task: "task", skill: "skill", todowrite: "todowrite",
};

// limits only ever denies or asks, so that a subagent may do no more than the user lets OpenCode do.
function limits(tools, config) {
  const granted = new Set(tools.map((tool) => permissions[tool]));
  const denied = Object.values(permissions).filter((name) => !granted.has(name));
  const closed = Object.keys(config.mcp).map((name) => `${name}_*`).filter((all) => !tools.includes(all));
  const single = tools.filter((tool) => !permissions[tool] && !tool.endsWith("*"));
  const usual = (tool) => config.permission[tool] ?? config.permission[`${tool.split("_")[0]}_*`] ?? "ask";
  return Object.fromEntries([...[...denied, ...closed].map((name) => [name, "deny"]), ...single.map((tool) => [tool, usual(tool)])]);
}

// configure never replaces what the user has configured.
function configure(config, plugins) {
  const asked = {};
  config.mcp ??= {};
  for (const [name, { command, args, env, url, headers, oauth, timeout }] of servers(plugins)) {
    if (config.mcp[name]?.type) continue;
    const entry = url ? { type: "remote", url, headers, oauth } : { type: "local", command: [command, ...args], environment: env };
    config.mcp[name] = { ...entry, timeout, ...config.mcp[name] };
    asked[`${name}_*`] = "ask";
  }
  // The last rule that fits wins, so the user's come after these.
  config.permission = { ...asked, ...(typeof config.permission === "string" ? { "*": config.permission } : config.permission) };
  config.skills = { ...config.skills, paths: [...(config.skills?.paths ?? []), ...skillFolders(plugins)] };
  config.command ??= {};
  config.agent ??= {};
  for (const { plugin, name, description, body } of plugins.flatMap((p) => p.commands ?? [])) {
    config.command[`${plugin}:${name}`] ??= { description, template: body };
  }
  for (const { name, description, prompt, tools } of plugins.flatMap((p) => p.subagents ?? [])) {
    config.agent[name] = { mode: "subagent", description, prompt, ...(tools && { permission: limits(tools, config) }), ...config.agent[name] };
  }
}

export const Plugrack = async ({ directory, client }) => {
  const plugins = loadPlugins(directory);
  const subagents = new Set(); // their sessions
  const openings = new Map(); // what the SessionStart hooks said, by session
  const notes = new Map(); // what the PreToolUse hooks said, by call

  async function report(event, sessionID, fields) {
    const result = await runHooks(plugins, event, { session_id: sessionID, cwd: directory, ...fields });
    if (result.message) client.tui.showToast({ body: { message: result.message, variant: "info" } }).catch(() => {});
    return result;
  }

  return {
    config: async (config) => configure(config, plugins),

    event: async ({ event: { type, properties } }) => {
      if (type === "session.created" && properties.info.parentID) subagents.add(properties.info.id);
      if (type === "session.idle" && !subagents.has(properties.sessionID)) await report("Stop", properties.sessionID, { stop_hook_active: false });
    },

    "chat.message": async ({ sessionID }, { message, parts }) => {
      if (subagents.has(sessionID)) return;
      if (!openings.has(sessionID)) openings.set(sessionID, (await report("SessionStart", sessionID, { source: "startup" })).context);
      const prompt = parts.filter((part) => part.type === "text" && !part.synthetic).map((part) => part.text).join("\n");
      const { blocked, context } = await report("UserPromptSubmit", sessionID, { prompt });
      if (blocked) throw new Error(blocked);
      if (context && parts.length) parts.push({ id: `${parts.at(-1).id}0`, sessionID, messageID: message.id, type: "text", text: context, synthetic: true });
    },

    "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
      if (openings.get(sessionID)) system.push(openings.get(sessionID));
    },

    "experimental.session.compacting": async ({ sessionID }) => void (await report("PreCompact", sessionID, { trigger: "auto" })),

    "tool.execute.before": async ({ tool, sessionID, callID }, { args }) => {
      const { blocked, question, context, input } = await report("PreToolUse", sessionID, { tool_name: tool, tool_input: args, tool_use_id: callID });
      if (blocked) throw new Error(blocked);
      // A plugin of OpenCode's cannot put a question, and the call must not pass without one.
      if (question) throw new Error(`A hook wants the user to confirm this call, which OpenCode cannot ask for: ${question}`);
      if (context) notes.set(callID, context);
      Object.assign(args, input);
    },

    "tool.execute.after": async ({ tool, sessionID, callID, args }, result) => {
      const fields = { tool_name: tool, tool_input: args, tool_use_id: callID, tool_response: result?.content ?? result?.output };
      const text = [notes.get(callID), (await report("PostToolUse", sessionID, fields)).context].filter(Boolean).join("\n");
      notes.delete(callID);
      if (text && result?.content) result.content.push({ type: "text", text });
      else if (text && result) result.output += `\n\n${text}`;
    },
  };
};
