const METHODS = [
  'get',
  'list',
  'watch',
  'create',
  'update',
  'updateStatus',
  'patch',
  'delete',
  'evict',
  'request',
];

/** Refuses what is no client of ours, such as a `CoreV1Api`. A mock needs only the methods that are used. */
export function checkClient(client: unknown): void {
  const has = (method: string): boolean => typeof Object(client)[method] === 'function';
  // KubernetesObjectApi has some methods of the same names, which take other arguments.
  if (METHODS.some(has) && !has('read')) return;
  const given =
    client == null ? String(client) : `an instance of ${String(Object(client).constructor?.name)}`;
  throw new TypeError(
    `client must be a Keelson client, but is ${given}. Get one from createClient(kubeConfig) or await connect().`,
  );
}
