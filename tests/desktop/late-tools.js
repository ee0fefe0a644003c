// Catalog registers its tools after twelve seconds. `skip` lets time pass for a document's timers at once.
{
  const [later, cancel, pending] = [setTimeout, clearTimeout, new Map()];
  window.clearTimeout = (id) => pending.delete(id) && cancel(id);
  window.setTimeout = (work, ms = 0) => {
    const fire = () => pending.delete(id) && work();
    const id = later(fire, ms);
    pending.set(id, { fire, ms });
    return id;
  };
  window.skip = (passed) => [...pending.values()].forEach(({ fire, ms }) => ms <= passed && fire());

  if (location.hostname.startsWith("catalog.")) {
    const context = document.modelContext;
    const register = context.registerTool.bind(context);
    const late = new Promise((resolve) => setTimeout(resolve, 12_000));
    context.registerTool = (...given) => {
      document.documentElement.dataset.held = "";
      return late.then(() => register(...given));
    };
  }
}
