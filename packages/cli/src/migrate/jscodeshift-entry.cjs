// Published as dist/transform.cjs. jscodeshift compiles all that a transform loads with Babel, which breaks an ES
// module and takes minutes over the type checker, so its hook is removed first.
for (const { id, exports } of Object.values(require.cache)) {
  if (/@babel[\\/]register[\\/]/.test(id)) exports.revert?.();
}

module.exports = require("./codemod.js").default;
