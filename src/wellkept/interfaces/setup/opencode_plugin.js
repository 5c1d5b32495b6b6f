export const Wellkept = async ({ client, directory }) => {
  const sessions = new Map();
  let queue = Promise.resolve(); // OpenCode does not wait for events, and the history must stay in order

  function hook(name, id, fields = {}) {
    const agent_id = sessions.get(id)?.isSubagent ? id : undefined;
    const event = { hook_event_name: name, session_id: id, cwd: directory, agent_id, ...fields };
    queue = queue.then(async () => {
      const { context, notice } = await runHook(event);
      if (notice) client.tui.showToast({ body: { message: notice, variant: "info" } }).catch(() => {});
      return context;
    });
    queue = queue.catch(() => "");
    return queue;
  }

  async function sessionOf(id) {
    if (!sessions.has(id)) {
      const found = await client.session.get({ path: { id } }).catch(() => ({}));
      sessions.set(id, { isSubagent: Boolean(found.data?.parentID), failed: new Set() });
    }
    return sessions.get(id);
  }

  async function end(id) {
    await hook("session.deleted", id);
    sessions.delete(id);
  }

  return {
    // The message will hold the command's template, of which only the arguments were typed.
    "command.execute.before": async (input) => {
      (await sessionOf(input.sessionID)).typed = input.arguments;
    },
    "chat.message": async ({ sessionID }, { message, parts }) => {
      const session = await sessionOf(sessionID);
      const written = parts.filter((part) => part.type === "text" && !part.synthetic).map((part) => part.text);
      const prompt = session.typed ?? written.join("\n");
      const opening = session.hasStarted ? "" : await hook("session.start", sessionID);
      Object.assign(session, { hasStarted: true, typed: undefined });
      const text = [opening, await hook("chat.message", sessionID, { prompt })].join("\n").trim();
      if (text && parts.length) {
        parts.push({ id: `${parts.at(-1).id}w`, sessionID, messageID: message.id, type: "text", synthetic: true, text });
      }
    },
    "tool.execute.before": async ({ tool, sessionID }, { args }) => {
      if (!ACTING_TOOLS.test(tool)) return;
      const reason = await hook("tool.execute.before", sessionID, { tool_name: tool, tool_input: args });
      if (reason) throw new Error(reason);
    },
    "tool.execute.after": async ({ tool, sessionID, args }, output) => {
      const tool_response = output?.output ?? output?.content;
      const call = { tool_name: tool, tool_input: args, tool_response, is_error: Boolean(output?.metadata?.exit) };
      const text = await hook("tool.execute.after", sessionID, call);
      if (text && typeof output?.output === "string") output.output += `\n\n${text}`;
    },
    "experimental.text.complete": async ({ sessionID }, { text }) => {
      (await sessionOf(sessionID)).reply = text;
    },
    event: async ({ event: { type, properties } }) => {
      const part = properties?.part;
      const id = properties?.sessionID ?? part?.sessionID ?? properties?.info?.id;
      const session = sessions.get(id);
      if (!session) return;
      if (type === "session.idle" && session.reply) {
        const text = session.reply;
        session.reply = undefined;
        await hook(type, id, { text });
      } else if (type === "session.compacted") {
        session.reply = undefined; // it was the summary
        await hook(type, id);
      } else if (type === "session.deleted") {
        await end(id);
      } else if (part?.type === "tool" && part.state.status === "error" && !session.failed.has(part.id)) {
        session.failed.add(part.id);
        const { input, error } = part.state;
        await hook("tool.execute.after", id, { tool_name: part.tool, tool_input: input, error });
      }
    },
    dispose: async () => {
      await Promise.all([...sessions.keys()].map(end));
    },
  };
};
