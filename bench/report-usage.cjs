// Preloaded into a timed process, to report its peak memory and its time in the plugin to the benchmark.
function reportUsage() {
  const usage = { peakBytes: process.resourceUsage().maxRSS * 1024, pluginMs: globalThis.pluginMs ?? 0 };
  require("node:fs").writeSync(3, JSON.stringify(usage));
}

// A forked child has no descriptor 3 to the benchmark.
if (!process.send) process.on("exit", reportUsage);
