// The PALMS plugin for opencode. `palms setup` writes this file; changes to it are lost.
// It passes opencode's events to `palms hook opencode`. When that program is missing, slow or
// broken, opencode goes on as if there were no plugin.
import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";

const program = "@PROGRAM@";
const prefix = "@PREFIX@";
const limitMs = 5000;
const toolsToAnnounce = /^(bash|edit|multiedit|write|patch|apply_patch|palms_.*)$/;

/**
 * @typedef {{context?: string, deny?: string, wake?: string}} Answer
 * @typedef {{sessionID: string, agent?: string, model?: object, variant?: string}} Turn
 * @typedef {{session: {promptAsync: (request: object) => Promise<unknown>}}} Client
 * @typedef {{tool: string, sessionID: string, callID: string, args?: object}} ToolCall
 * @typedef {{type: string, id?: string, text?: string, synthetic?: boolean}} Part
 * @typedef {{sessionID?: string, info?: {id: string, parentID?: string}}} EventProperties
 */

/**
 * @param {object} payload
 * @param {boolean} [waits] for a notice, however long that takes
 * @returns {Promise<Answer>} empty on any fault
 */
function ask(payload, waits) {
  return new Promise((resolve, reject) => {
    const child = execFile(
      program,
      ["hook", "opencode", ...(waits ? ["--wake"] : [])],
      { timeout: waits ? 0 : limitMs, killSignal: "SIGKILL", windowsHide: true },
      (error, output) => (error ? reject(error) : resolve(output)),
    );
    child.stdin?.on("error", () => {});
    child.stdin?.end(JSON.stringify(payload));
  })
    .then((output) => JSON.parse(output) ?? {})
    .catch(() => ({}));
}

/**
 * Puts the link to PALMS that has the name of the user's shell in that shell's place.
 * @param {{shell?: string}} config
 * @returns {string | undefined} the user's shell, if there is such a link
 */
function replaceShell(config) {
  const shell = config.shell ?? process.env.SHELL ?? "bash";
  const link = join(dirname(prefix), basename(shell));
  if (!existsSync(prefix) || !existsSync(link) || process.env.PALMS_OFF === "1") return undefined;
  config.shell = link;
  return shell;
}

/** @param {{directory: string, client?: Client}} project */
export const Palms = async ({ directory, client }) => {
  /** @type {string | undefined} */
  let usersShell;
  /** @type {Map<string, Turn>} by session; a wake-up must keep its agent, and so its permissions */
  const turns = new Map();
  /** @type {Map<string, string>} each subagent's session, with the one that the user talks to */
  const roots = new Map();
  /** @type {Set<string>} the sessions that know which runs are live */
  const briefed = new Set();
  /** @type {Map<string, string>} by session, the context of a call that had no result */
  const held = new Map();

  /** @param {string} event @param {string} session @param {object} [more] */
  const tell = (event, session, more) =>
    ask({
      hook_event_name: event,
      session_id: roots.get(session) ?? session,
      agent_id: roots.has(session) ? session : undefined,
      cwd: directory,
      ...more,
    });

  /** @param {ToolCall} call @param {object | undefined} args */
  const describe = (call, args) => ({
    tool_name: call.tool,
    tool_use_id: call.callID,
    tool_input: args,
  });

  /** @param {string} event @param {string} session @param {object} [more] */
  async function contextFor(event, session, more) {
    /** @type {Answer[]} */
    const answers = [{ context: held.get(session) }];
    held.delete(session);
    if (!briefed.has(session) && !roots.has(session)) {
      briefed.add(session);
      answers.push(await tell("session.start", session));
    }
    answers.push(await tell(event, session, more));
    return answers.flatMap((answer) => answer.context ?? []).join("\n");
  }

  /** @param {string} session */
  async function wakeOnNotice(session) {
    const turn = turns.get(session);
    if (!turn) return;
    const payload = { hook_event_name: "session.idle", session_id: session, cwd: directory };
    const { wake } = await ask(payload, true);
    if (!wake) return;
    const { agent, model, variant } = turn;
    await client?.session.promptAsync({
      path: { id: session },
      body: { agent, model, variant, parts: [{ type: "text", text: wake }] },
    });
  }

  return {
    /** @param {{shell?: string}} config */
    config: async (config) => {
      usersShell = replaceShell(config);
    },

    /** @param {{sessionID?: string}} call @param {{env: Record<string, string>}} output */
    "shell.env": async ({ sessionID }, { env }) => {
      if (!usersShell) return;
      env.PALMS_SHELL = usersShell;
      const root = sessionID && roots.get(sessionID);
      env.PALMS_SHELL_CALLER = root ? `${root}/${sessionID}` : (sessionID ?? "");
    },

    /** @param {{event: {type: string, properties?: EventProperties}}} input */
    event: async ({ event }) => {
      const { info, sessionID = "" } = event.properties ?? {};
      if (event.type === "session.created" && info?.parentID) {
        roots.set(info.id, roots.get(info.parentID) ?? info.parentID);
      } else if (event.type === "session.compacted") {
        briefed.delete(sessionID);
      } else if (event.type === "session.idle" && roots.has(sessionID)) {
        await tell("subagent.stop", sessionID);
      } else if (event.type === "session.idle") {
        wakeOnNotice(sessionID).catch(() => {});
      }
    },

    /** @param {Turn} turn @param {{message?: {agent?: string}, parts: Part[]}} output */
    "chat.message": async (turn, { message, parts }) => {
      const { sessionID } = turn;
      turns.set(sessionID, { ...turn, agent: message?.agent ?? turn.agent });
      // A part needs the ids of its message, and one of its own that sorts after the others.
      const last = parts.filter((part) => part.type === "text").at(-1);
      const text = last && (await contextFor("chat.message", sessionID));
      if (text) parts.push({ ...last, id: `${last.id}p`, text, synthetic: true });
    },

    /** @param {ToolCall} call @param {{args: object}} output */
    "tool.execute.before": async (call, { args }) => {
      if (!toolsToAnnounce.test(call.tool)) return;
      const { deny } = await tell("tool.execute.before", call.sessionID, describe(call, args));
      if (deny) throw new Error(deny);
    },

    /** @param {ToolCall} call @param {{output?: string, content?: Part[]}} [result] */
    "tool.execute.after": async (call, result) => {
      const tool = describe(call, call.args);
      const text = await contextFor("tool.execute.after", call.sessionID, tool);
      if (!text) return;
      // An MCP tool's result is still in that protocol's form.
      if (Array.isArray(result?.content)) result.content.push({ type: "text", text });
      else if (!result) held.set(call.sessionID, text);
      else result.output = `${result.output ?? ""}\n\n${text}`;
    },
  };
};
