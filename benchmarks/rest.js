// Puts a benchmark's desktop at rest: three windows side by side, each on a freshly drawn list.
async () => {
  const { askFrame, frame } = await import("/app/static/frames.js");
  const { arrange } = await import("/app/static/windows.js");
  const lists = { customers: "/customers", catalog: "/orders", cases: "/cases" };
  arrange(Object.keys(lists));
  await Promise.all(Object.entries(lists).map(async ([id, list]) => {
    for (const place of ["/activity", list]) {
      await askFrame(id, "go", { place });
      while (frame(id).place !== place) await new Promise(requestAnimationFrame);
    }
  }));
  const ending = document.getAnimations().filter((each) => each.effect.getTiming().iterations < Infinity);
  await Promise.allSettled(ending.map((each) => each.finished));
  Object.assign(globalThis.person, { seconds: 0, approvals: 0 });
}
