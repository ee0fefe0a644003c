// Runs first in each document, and notes what it registers: `getTools` shows only what went right.

if (document.modelContext) {
  /** @type {{name: string, exposedTo: string[], error?: string}[]} */
  const attempts = [];
  const register = document.modelContext.registerTool.bind(document.modelContext);
  document.modelContext.registerTool = (tool, options) => {
    /** @type {typeof attempts[0]} */
    const attempt = { name: tool.name, exposedTo: options?.exposedTo ?? [] };
    attempts.push(attempt);
    return register(tool, options).catch((failure) => {
      attempt.error = `${failure.name}: ${failure.message}`;
      throw failure;
    });
  };
  const mayRegister = async () => {
    const probe = new AbortController();
    const tool = { name: "rootdesk_check", description: "A probe.", inputSchema: { type: "object" }, execute: async () => "" };
    const allowed = await register(tool, { signal: probe.signal }).then(() => true, () => false);
    probe.abort();
    return allowed;
  };
  Object.assign(window, { rootdeskCheck: { attempts, mayRegister } });
}
