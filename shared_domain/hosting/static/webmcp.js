// Registers a set of WebMCP tools: all of them, or none.

/** @type {AbortController | undefined} */
let registered;
let queue = Promise.resolve(false);

/**
 * Replaces whatever this document registered before, and says whether the browser took them.
 * @param {ToolDeclaration[]} tools
 * @param {(name: string, input: any) => Promise<unknown>} call
 * @param {string[]} [exposedTo]
 */
export function registerTools(tools, call, exposedTo) {
  return (queue = queue.then(async () => {
    registered?.abort();
    registered = new AbortController();
    const { modelContext } = document;
    if (!modelContext) return false;
    const options = { signal: registered.signal, exposedTo };
    try {
      await Promise.all(tools.map((tool) =>
        modelContext.registerTool({ ...tool, execute: (input) => call(tool.name, input) }, options)));
      return true;
    } catch {
      registered.abort();
      return false;
    }
  }));
}
