// Runs inside the project under test. Lists the functions that run between `start` and `end`.
(output, control) => {
  const { appendFileSync } = process.getBuiltinModule("node:fs");
  const session = new (process.getBuiltinModule("node:inspector").Session)();
  const planted = process.getBuiltinModule("node:vm").runInThisContext("(function control() {})", { filename: control });
  let isWatching = false;
  const start = () => {
    if (isWatching) return;
    isWatching = true;
    session.connect();
    session.post("Profiler.enable");
    session.post("Profiler.startPreciseCoverage", { callCount: true, detailed: false });
    planted();
  };
  // Compilers read an export through a small getter, which is none of the project's code.
  const isGetter = (name, range) => ["", "get"].includes(name) && range.endOffset - range.startOffset < 100;
  const end = () => {
    if (!isWatching) return;
    session.post("Profiler.takePreciseCoverage", (error, coverage) => {
      for (const { url, functions } of error ? [] : coverage.result) {
        const path = url.startsWith("file://") ? decodeURIComponent(url.slice(7)) : url;
        for (const { functionName, ranges } of url.includes("node_modules") ? [] : functions) {
          if (ranges[0].count && !isGetter(functionName, ranges[0])) appendFileSync(output, `${path}\t${functionName}\n`);
        }
      }
    });
    session.disconnect();
  };
  return { start, end };
}
