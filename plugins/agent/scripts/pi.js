const answers = { once: "Allow once", session: "Allow for this session", no: "Refuse" };

export default function (pi) {
  let plugins = [];
  let prefixes = []; // of the tools that this script asks about
  let waiting = []; // what hooks have said for the model
  let continued = false; // a Stop hook has held this run back
  const allowed = new Set();
  const notes = new Map(); // what the PreToolUse hooks said, by call

  async function report(event, ctx, fields) {
    const session = { session_id: ctx.sessionManager.getSessionId(), transcript_path: ctx.sessionManager.getSessionFile(), cwd: ctx.cwd };
    const result = await runHooks(plugins, event, { ...session, ...fields });
    if (result.message) ctx.ui.notify(result.message, "info");
    return result;
  }

  function register(ctx) {
    prefixes = [];
    for (const [name, { type, env, ...server }] of servers(plugins)) {
      // With nobody to ask here, the gateway keeps its own rule for writes.
      const reach = server.url ? {} : { env: { ...env, PLUGRACK_AGENT_ASKS: ctx.hasUI ? "1" : "" } };
      try {
        pi.registerMcpServer(name, { ...server, ...reach, exposure: "deferred" });
        if (ctx.hasUI) prefixes.push(`mcp__${name.replaceAll("-", "_")}__`);
      } catch (error) {
        ctx.ui.notify(`plugrack: server ${name} is left out: ${error.message}`, "warning");
      }
    }
  }

  async function confirmWrite({ toolName, input }, ctx) {
    if (allowed.has(toolName) || !prefixes.some((prefix) => toolName.startsWith(prefix))) return true;
    if (pi.getAllTools().find((tool) => tool.name === toolName)?.annotations?.readOnlyHint) return true;
    const answer = await ctx.ui.select(`Run ${toolName} with ${JSON.stringify(input)}?`, Object.values(answers));
    if (answer === answers.session) allowed.add(toolName);
    return answer === answers.once || answer === answers.session;
  }

  pi.on("session_start", async ({ reason }, ctx) => {
    plugins = loadPlugins(ctx.cwd);
    register(ctx);
    if (reason === "reload") return;
    const source = { startup: "startup", new: "clear" }[reason] ?? "resume";
    waiting = [(await report("SessionStart", ctx, { source })).context];
  });

  pi.on("resources_discover", () => ({
    skillPaths: skillFolders(plugins).map((folder) => join(folder, "SKILL.md")),
    promptPaths: plugins.filter((plugin) => plugin.commands).map((plugin) => join(plugin.root, ".plugrack", "commands")),
  }));

  pi.on("input", async ({ text, source }, ctx) => {
    if (source === "extension") return;
    const { blocked, context } = await report("UserPromptSubmit", ctx, { prompt: text });
    if (blocked) {
      ctx.hasUI ? ctx.ui.notify(blocked, "error") : console.error(blocked);
      return { action: "handled" };
    }
    waiting.push(context);
    continued = false;
  });

  pi.on("before_agent_start", () => {
    const content = waiting.splice(0).filter(Boolean).join("\n");
    if (content) return { message: { customType: "plugrack", content, display: false } };
  });

  pi.on("tool_call", async (call, ctx) => {
    const fields = { tool_name: call.toolName, tool_input: call.input, tool_use_id: call.toolCallId };
    const { blocked, stopped, question, context, input } = await report("PreToolUse", ctx, fields);
    if (blocked) return { block: true, reason: blocked, terminate: Boolean(stopped) };
    Object.assign(call.input, input);
    const agreed = question ? ctx.hasUI && (await ctx.ui.confirm(`Run ${call.toolName}?`, question)) : await confirmWrite(call, ctx);
    if (!agreed) return { block: true, reason: `The user has not allowed this call. ${question}`.trim() };
    if (context) notes.set(call.toolCallId, context);
  });

  pi.on("tool_result", async ({ toolName, toolCallId, input, content, structuredContent, isError }, ctx) => {
    const fields = { tool_name: toolName, tool_input: input, tool_use_id: toolCallId, tool_response: content };
    const { context } = await report(isError ? "PostToolUseFailure" : "PostToolUse", ctx, fields);
    const text = [notes.get(toolCallId), context].filter(Boolean).join("\n");
    notes.delete(toolCallId);
    if (text) return { content: [...content, { type: "text", text }], structuredContent };
  });

  pi.on("agent_before_settle", async ({ entries }, ctx) => {
    const { blocked, stopped } = await report("Stop", ctx, { stop_hook_active: continued });
    if (!blocked || stopped) return;
    continued = true;
    return { entries: [...entries, { type: "custom_message", customType: "plugrack", content: blocked, display: true }], continue: true };
  });

  pi.on("session_before_compact", async ({ reason }, ctx) => {
    const { blocked } = await report("PreCompact", ctx, { trigger: reason === "manual" ? "manual" : "auto" });
    if (blocked) return { cancel: true };
  });

  pi.on("session_compact", async (_, ctx) => void waiting.push((await report("SessionStart", ctx, { source: "compact" })).context));

  pi.on("session_shutdown", async ({ reason }, ctx) => {
    if (reason !== "reload") await report("SessionEnd", ctx, { reason: reason === "new" ? "clear" : "other" });
  });
}
