// The Prometheus client is CommonJS and requires Node's built-in modules. An ESM bundle made by esbuild has no
// `require` for those, and looks for a global one. So one is provided for as long as the client loads.
const isLent = !('require' in globalThis);
if (isLent) globalThis.require = (id) => process.getBuiltinModule(id);
try {
  exports.client = require('@prometheus-io/client');
} finally {
  if (isLent) delete globalThis.require;
}
