import type { KubeClient } from '@keelson/core';

// A call with no `fieldManager` adds its role to the client's name. So `createOrUpdate` can tell what its manifests
// held from what `editObject`, `createOrRetain` or any other helper wrote through the same client.
const ROLES = ['manifest', 'retained'] as const;
const MAX_NAME_LENGTH = 128;

type Named = Pick<KubeClient, 'fieldManager'>;

/** The manager of a client's writes that name none. */
export function defaultManagerOf(client: Named): string {
  return client.fieldManager || 'keelson';
}

export function managerFor(client: Named, role: (typeof ROLES)[number]): string {
  return `${defaultManagerOf(client).slice(0, MAX_NAME_LENGTH - role.length - 1)}-${role}`;
}

export function isRetaining(manager: string): boolean {
  return manager.endsWith('-retained');
}

/** The names under which one program writes. */
export function namesOf(manager: string): string[] {
  return [manager, ...ROLES.map((role) => managerFor({ fieldManager: manager }, role))];
}
