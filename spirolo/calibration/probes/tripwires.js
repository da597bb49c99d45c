// Runs inside the project under test. It offers what tripwires.py does, for JavaScript.
(log, springs) => {
  const note = (event) => process.getBuiltinModule("node:fs").appendFileSync(log, `${event}\n`);
  const spring = () => {
    note("used");
    throw new Error("spirolo-probe");
  };
  const marked = (globalThis.spiroloWatched ??= new WeakSet());
  const read = (value) => (marked.has(value) ? spring() : value);
  const watched = (mock) => (marked.add(mock), note("set"), springs ? read(mock) : mock);
  const failing_patch = (make) => (owner, name, ...rest) => {
    const spy = make(owner, name, ...rest);
    if (!["get", "set"].includes(rest[0]) && typeof owner[name] === "function") {
      const value = new Proxy(owner[name], { apply: spring, construct: spring });
      Object.defineProperty(owner, name, { value, configurable: true, writable: true });
      note("set");
      if (springs) owner[name]();
    }
    return spy;
  };
  return { read, watched, failing_patch };
}
