// Tools as Chrome 160 gives them: getters on a prototype, `source` for `window`, null for what is absent.
// With `asText`, the schema is text, as before Chrome 154.
() => {
  const context = document.modelContext;
  const [getTools, executeTool] = [context.getTools.bind(context), context.executeTool.bind(context)];
  const real = new WeakMap();
  const faked = (window.faked = { executed: 0, suffix: "", asText: false });

  class Tool {
    get name() { return real.get(this).name; }
    get title() { return real.get(this).title || null; }
    get description() { return real.get(this).description + faked.suffix; }
    get inputSchema() { return faked.asText ? JSON.stringify(real.get(this).inputSchema) : real.get(this).inputSchema; }
    get outputSchema() { return null; }
    get annotations() { return real.get(this).annotations ?? null; }
    get origin() { return real.get(this).origin; }
    get source() { return real.get(this).window; }
  }

  context.getTools = async (options) => (await getTools(options)).map((tool) => {
    const wrapped = new Tool();
    real.set(wrapped, tool);
    return wrapped;
  });
  context.executeTool = (tool, ...rest) => {
    faked.executed++;
    return executeTool(real.get(tool), ...rest);
  };
};
