import type * as ClientNode from '@kubernetes/client-node';

/**
 * Runs a dynamic import of CommonJS code that requires Node's built-in modules. An ESM bundle made by esbuild has no
 * `require` for those, and looks for a global one. It evaluates the import in the next microtask, so we provide one
 * for just that long.
 */
export function importCommonJs<Module>(load: () => Promise<Module>): Promise<Module> {
  const isLent = !('require' in globalThis);
  if (isLent) Reflect.set(globalThis, 'require', (id: string) => process.getBuiltinModule(id));
  const loading = load();
  if (isLent) queueMicrotask(() => Reflect.deleteProperty(globalThis, 'require'));
  return loading;
}

/** Loads client-node, which has CommonJS dependencies. */
export function importClientNode(): Promise<typeof ClientNode> {
  return importCommonJs(() => import('@kubernetes/client-node'));
}
