import { quote } from '@keelson/core/toolkit';

const NAMESPACE_NAME = /^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$/;

/** The server answers a list in an invalid namespace with an empty list, so an operator would silently do nothing. */
export function checkNamespaces({
  namespace,
  namespaces,
}: {
  namespace?: unknown;
  namespaces?: unknown;
}): void {
  if (namespace !== undefined && namespaces !== undefined) {
    throw new TypeError('Pass either namespace or namespaces, not both.');
  }
  if (namespace !== undefined && !isNamespaceName(namespace)) {
    throw new TypeError(
      `namespace ${quote(namespace)} is not a valid namespace name. For several, pass namespaces: ['a', 'b']. For all, leave it out.`,
    );
  }
  if (namespaces === undefined) return;
  if (typeof namespaces !== 'object' || namespaces === null) {
    throw new TypeError(`namespaces must be an array such as ['a', 'b'], but is ${quote(namespaces)}.`);
  }
  if (!Array.isArray(namespaces)) return;
  if (namespaces.length === 0)
    throw new TypeError('namespaces is empty. Leave it out to watch all namespaces.');
  for (const [index, name] of namespaces.entries()) {
    if (!isNamespaceName(name))
      throw new TypeError(`namespaces[${index}], ${quote(name)}, is not a valid namespace name.`);
  }
}

export function checkNamespaceName(what: string, name: unknown): void {
  if (!isNamespaceName(name))
    throw new TypeError(
      `${what} must be at most 63 lowercase letters, digits and hyphens, but is ${quote(name)}.`,
    );
}

function isNamespaceName(name: unknown): boolean {
  return typeof name === 'string' && NAMESPACE_NAME.test(name);
}
