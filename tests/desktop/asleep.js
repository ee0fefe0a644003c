// Worse than any throttling: after `sleepFor` the clock has jumped, and no timer or frame ever fires.
{
  const [later, now] = [setTimeout, Date.now];
  let slept = 0;
  window.setTimeout = (work, ms) => later(() => slept || work(), ms);
  Date.now = () => now() + slept;
  window.sleepFor = (ms) => {
    slept = ms;
    window.requestAnimationFrame = () => 0;
    Object.defineProperty(document, "hidden", { value: true });
    document.dispatchEvent(new Event("visibilitychange"));
  };
}
