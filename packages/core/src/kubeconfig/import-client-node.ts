import type * as ClientNode from '@kubernetes/client-node';

/**
 * client-node has CommonJS dependencies that require Node's built-in modules. An ESM bundle made by esbuild has no
 * `require` for those, and looks for a global one. It evaluates the import in the next microtask, so we provide one
 * for just that long.
 */
export function importClientNode(): Promise<typeof ClientNode> {
  const isLent = !('require' in globalThis);
  if (isLent) Reflect.set(globalThis, 'require', (id: string) => process.getBuiltinModule(id));
  const loading = import('@kubernetes/client-node');
  if (isLent) queueMicrotask(() => Reflect.deleteProperty(globalThis, 'require'));
  return loading;
}
