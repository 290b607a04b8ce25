// The one script in the page's own world. It tells whether a short timer is yet to fire, as one that will
// redirect or show an error is. A page that tampers with it changes only how long a step waits.
(() => {
  const waiting = new Map();
  const run = Reflect.apply;
  let depth = 0;
  window.setTimeout = new Proxy(setTimeout, {
    apply(set, self, [callback, delay, ...rest]) {
      if (typeof callback !== 'function') return run(set, self, [callback, delay, ...rest]);
      const own = depth + 1;
      const id = run(set, self, [function (...args) {
        waiting.delete(id);
        depth = own;
        try { return run(callback, this, args); } finally { depth = 0; }
      }, delay, ...rest]);
      // A timer that keeps setting itself is a clock, and is not waited for.
      if (!(delay > 1000) && own <= 2) waiting.set(id, performance.now());
      return id;
    },
  });
  for (const name of ['clearTimeout', 'clearInterval']) {
    window[name] = new Proxy(window[name], { apply: (clear, self, args) => (waiting.delete(args[0]), run(clear, self, args)) });
  }
  addEventListener('greenroom-timers', (event) => {
    for (const since of waiting.values()) if (since >= event.detail) return event.preventDefault();
  });
  // The print dialog would wait for a person.
  window.print = () => {};
})();
