// Runs inside the project under test. Starts a trace: `note` records an argument, `end` writes it all.
(output, testFile) => {
  const fs = process.getBuiltinModule("node:fs");
  const session = new (process.getBuiltinModule("node:inspector").Session)();
  const events = ["start"];
  const shown = (value, depth) => {
    if (value === null || !["object", "function"].includes(typeof value)) return typeof value + String(value);
    if (typeof value === "function" || depth === 0) return typeof value;
    const own = Object.entries(Object.getOwnPropertyDescriptors(value)).slice(0, 50);
    const isPlain = Array.isArray(value) || Object.getPrototypeOf(Object.getPrototypeOf(value) ?? {}) === null;
    return isPlain ? own.filter(([key]) => key[0] !== "_").map(([key, item]) => [key, shown(item.value, depth - 1)]) : "instance";
  };
  const note = (value) => (events.push(JSON.stringify(shown(value, 3))), value);
  session.connect();
  session.post("Profiler.enable");
  session.post("Profiler.startPreciseCoverage", { callCount: true, detailed: true });
  let hasEnded = false;
  const end = () => {
    if (hasEnded) return;
    hasEnded = true;
    session.post("Profiler.takePreciseCoverage", (error, coverage) => {
      for (const script of error ? [] : coverage.result) {
        const isOwn = script.url.includes(process.cwd()) && !script.url.includes("node_modules");
        for (const { ranges } of isOwn && !script.url.includes(testFile) ? script.functions : []) {
          for (const range of ranges[0].count ? ranges : []) events.push(`${script.url}:${range.startOffset}:${range.count > 0}`);
        }
      }
    });
    session.disconnect();
    fs.appendFileSync(output, events.join("\n") + "\n");
  };
  return { note, end };
}
