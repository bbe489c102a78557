/** The plugin's `recommended` preset. The time taken to load it and to run its rules adds up in `pluginMs`. */
export async function loadTimedPreset(url) {
  const start = performance.now();
  const { configs, rules } = await import(url);
  globalThis.pluginMs = performance.now() - start;
  for (const rule of Object.values(rules)) {
    // A rule does all its work as it is created.
    const { create } = rule;
    rule.create = (context) => {
      const start = performance.now();
      const listeners = create(context);
      globalThis.pluginMs += performance.now() - start;
      return listeners;
    };
  }
  return configs.recommended;
}
