// Catalog's tools are registered only once its page is twelve seconds old.
if (location.hostname.startsWith("catalog.")) {
  const context = document.modelContext;
  const register = context.registerTool.bind(context);
  const late = new Promise((resolve) => setTimeout(resolve, 12_000 - performance.now()));
  context.registerTool = (...given) => late.then(() => register(...given));
}
