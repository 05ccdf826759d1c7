import { randomUUID } from 'node:crypto';
import {
  type Abortable,
  ClusterRoleBindings,
  ClusterRoles,
  isAlreadyExists,
  type KubeClient,
  type ObjectKey,
  RoleBindings,
  Roles,
  ServiceAccounts,
} from '@keelson/core';
import type { RbacV1Subject, V1PolicyRule } from '@kubernetes/client-node';
import { waitUntil } from '../wait-until.ts';
import type { Authority, KeyPair } from './certificates.ts';

export interface UserOptions extends Abortable {
  /** The user name that the server sees. Default: a new one. */
  name?: string | undefined;
  groups?: readonly string[] | undefined;
  /** Granted on top of what existing bindings give. Default: none. */
  rules?: readonly V1PolicyRule[] | undefined;
  /** Grants `rules` in this namespace only. Default: in the whole cluster. */
  namespace?: string | undefined;
  /** Act as this ServiceAccount, with a real token, in place of `name` and `groups`. It is created if missing. */
  serviceAccount?: { namespace: string; name: string } | undefined;
}

const RBAC_GROUP = 'rbac.authorization.k8s.io';
const TOKEN_LIFETIME_SECONDS = 7 * 86_400;

/** Resolves to the credentials of a user once all roles and bindings written so far are in effect. */
export async function enrollUser(
  admin: KubeClient,
  authority: Authority,
  options: UserOptions,
): Promise<{ token: string } | KeyPair> {
  const {
    name = `user-${randomUUID()}`,
    groups = [],
    rules = [],
    namespace,
    serviceAccount,
    signal,
  } = options;
  if (serviceAccount && (options.name !== undefined || options.groups !== undefined)) {
    throw new TypeError(
      'A ServiceAccount has a fixed name and groups. Pass serviceAccount, or name and groups.',
    );
  }
  if (typeof name !== 'string' || name === '') throw new TypeError('name must be a non-empty string.');
  const credentials = serviceAccount
    ? await requestToken(admin, serviceAccount, signal)
    : authority.issueClient(name, groups);
  const subject = serviceAccount
    ? { kind: 'ServiceAccount', namespace: serviceAccount.namespace, name: serviceAccount.name }
    : { kind: 'User', name };
  if (rules.length > 0) await grant(admin, subject, rules, namespace, signal);
  await waitForAuthorizer(admin, signal);
  return credentials;
}

async function requestToken(
  admin: KubeClient,
  { namespace, name }: Required<ObjectKey> & { namespace: string },
  signal: AbortSignal | undefined,
): Promise<{ token: string }> {
  try {
    await admin.create(ServiceAccounts, { metadata: { namespace, name } }, { signal });
  } catch (error) {
    if (!isAlreadyExists(error)) throw error;
  }
  // The server accepted both names in the create, so they are safe in a URL.
  const reply = await admin.request({
    method: 'POST',
    path: `/api/v1/namespaces/${namespace}/serviceaccounts/${name}/token`,
    body: { spec: { expirationSeconds: TOKEN_LIFETIME_SECONDS } },
    signal,
  });
  return { token: (reply.json() as { status: { token: string } }).status.token };
}

/** Resolves to a function that revokes the grant. */
async function grant(
  admin: KubeClient,
  subject: RbacV1Subject,
  rules: readonly V1PolicyRule[],
  namespace: string | undefined,
  signal: AbortSignal | undefined,
): Promise<() => Promise<unknown>> {
  const [roles, bindings] =
    namespace === undefined ? [ClusterRoles, ClusterRoleBindings] : [Roles, RoleBindings];
  const metadata = { name: `testenv-${randomUUID()}`, ...(namespace !== undefined && { namespace }) };
  const roleRef = { apiGroup: RBAC_GROUP, kind: roles.kind, name: metadata.name };
  await admin.create(roles, { metadata, rules: [...rules] }, { signal });
  await admin.create(bindings, { metadata, roleRef, subjects: [subject] }, { signal });
  return () => Promise.all([admin.delete(bindings, metadata), admin.delete(roles, metadata)]);
}

/**
 * The authorizer reads four caches, each filled in order. Once it applies a new object of each kind, it has seen
 * all earlier ones. These marker objects are bound to a dummy user, so no real user gains a permission.
 */
async function waitForAuthorizer(admin: KubeClient, signal: AbortSignal | undefined): Promise<void> {
  const user = `marker-${randomUUID()}`;
  const awaitMarker = async (verb: string, namespace?: string): Promise<void> => {
    const rule = { apiGroups: [''], resources: ['markers'], verbs: [verb] };
    const revoke = await grant(admin, { kind: 'User', name: user }, [rule], namespace, signal);
    await waitUntil('the new RBAC rules to take effect', { signal }, async (deadline) => {
      const reply = await admin.request({
        method: 'POST',
        path: '/apis/authorization.k8s.io/v1/subjectaccessreviews',
        body: { spec: { user, resourceAttributes: { namespace, verb, resource: 'markers' } } },
        signal: deadline,
      });
      return (reply.json() as { status: { allowed: boolean } }).status.allowed;
    });
    await revoke();
  };
  await Promise.all([awaitMarker('get'), awaitMarker('list', 'kube-system')]);
}
