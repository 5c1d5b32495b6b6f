async function hook(name, ctx, fields = {}) {
  const session_id = ctx.sessionManager.getSessionId();
  const { context, notice } = await runHook({ hook_event_name: name, session_id, cwd: ctx.cwd, ...fields });
  if (notice && ctx.hasUI) ctx.ui.notify(notice, "info");
  return context;
}

function textOf(content) {
  if (!Array.isArray(content)) return content ?? "";
  return content.flatMap((part) => (part.type === "text" ? [part.text] : [])).join("\n");
}

export default function (pi) {
  let opening = "";
  let typed; // the prompt before pi expands templates and skills in it

  pi.on("session_start", async (_event, ctx) => {
    opening = await hook("session_start", ctx);
  });
  pi.on("input", (event) => {
    typed = { prompt: event.text, source: event.source };
  });
  pi.on("before_agent_start", async (event, ctx) => {
    const added = await hook("before_agent_start", ctx, typed ?? { prompt: event.prompt });
    const content = [opening, added].join("\n").trim();
    opening = "";
    typed = undefined;
    if (content) return { message: { customType: "wellkept", content, display: false } };
  });
  pi.on("tool_call", async (event, ctx) => {
    if (!ACTING_TOOLS.test(event.toolName)) return;
    const reason = await hook("tool_call", ctx, { tool_name: event.toolName, tool_input: event.input });
    if (reason) return { block: true, reason };
  });
  pi.on("tool_result", async (event, ctx) => {
    const tool_response = textOf(event.content);
    const call = { tool_name: event.toolName, tool_input: event.input, tool_response, is_error: event.isError };
    const text = await hook("tool_result", ctx, call);
    if (text) return { content: [...event.content, { type: "text", text }] };
  });
  pi.on("agent_end", async (event, ctx) => {
    const reply = event.messages.findLast((message) => message.role === "assistant");
    await hook("agent_end", ctx, { text: textOf(reply?.content) });
  });
  for (const name of ["session_compact", "session_shutdown"]) {
    pi.on(name, async (_event, ctx) => {
      await hook(name, ctx);
    });
  }
}
