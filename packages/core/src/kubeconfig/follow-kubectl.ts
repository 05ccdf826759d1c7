import type { KubeConfig } from '@kubernetes/client-node';
import { quote } from '../errors/text.ts';
import { fs } from '../transport/built-in-modules.ts';
import { checkContext } from './check-context.ts';
import type { ClusterEntry, UserEntry } from './entries.ts';

type Headers = Record<string, string | string[]>;

/**
 * Teaches a KubeConfig the fields that client-node drops, so that its own API classes and `Watch` act as the same
 * user as our client. The methods use `this`, as the transport calls them on a view of the KubeConfig.
 */
export function followKubectl(kubeConfig: KubeConfig): void {
  const stock = Object.getPrototypeOf(kubeConfig) as KubeConfig;
  const overrides: Partial<KubeConfig> & ThisType<KubeConfig> = {
    getCurrentUser() {
      const context = this.getContextObject(this.getCurrentContext());
      // Without a user, client-node would also leave out the cluster's certificate authority.
      return (
        context &&
        effectiveUser(this.getUser(context.user) ?? { name: context.user }, this.getCurrentCluster())
      );
    },

    async applyToHTTPSOptions(options) {
      const headers = await extraHeaders(this);
      await stock.applyToHTTPSOptions.call(this, options);
      options.headers = Object.assign(options.headers ?? {}, headers);
    },

    async applySecurityAuthentication(request) {
      const headers = Object.entries(await extraHeaders(this));
      const repeated = headers.find(([, value]) => Array.isArray(value) && value.length > 1);
      if (repeated) {
        throw new Error(
          `client-node's API classes cannot repeat the ${repeated[0]} header, which as-groups or as-user-extra needs. ` +
            'Use makeApiClient from @keelson/core.',
        );
      }
      await stock.applySecurityAuthentication.call(this, request);
      for (const [name, value] of headers) request.setHeaderParam(name, String(value));
    },

    exportConfig() {
      const exported = JSON.parse(stock.exportConfig.call(this)) as { users: { user: object }[] };
      this.getUsers().forEach((user: UserEntry, index) => {
        const { tokenFile, impersonateUid, impersonateGroups, impersonateExtra } = user;
        const dropped = {
          tokenFile,
          'as-uid': impersonateUid,
          'as-groups': impersonateGroups,
          'as-user-extra': impersonateExtra,
        };
        Object.assign(exported.users[index]!.user, dropped);
      });
      return JSON.stringify(exported);
    },
  };
  Object.assign(kubeConfig, overrides);
}

/** kubectl sends no credentials over plain HTTP, and runs no plugin for a user who has others. */
function effectiveUser(user: UserEntry, cluster: ClusterEntry | null): UserEntry {
  if (cluster?.server.startsWith('http:'))
    return Object.fromEntries(
      Object.entries(user).filter(([field]) => /^(name$|impersonate)/.test(field)),
    ) as UserEntry;
  const hasOthers = user.token || user.tokenFile || user.username || user.certData || user.certFile;
  return user.exec && hasOthers ? { ...user, exec: null } : user;
}

async function extraHeaders(kubeConfig: KubeConfig): Promise<Headers> {
  // Again, as `setCurrentContext` may have chosen another one.
  checkContext(kubeConfig);
  const user: UserEntry = kubeConfig.getCurrentUser()!;
  if (user.authProvider?.name === 'oidc' && !user.token) checkIdToken(user.authProvider.config?.['id-token']);
  const headers: Headers = {};
  if (user.tokenFile) headers['Authorization'] = `Bearer ${await readToken(user.tokenFile, user.token)}`;
  if (user.impersonateUid) headers['Impersonate-Uid'] = user.impersonateUid;
  if (user.impersonateGroups?.length) headers['Impersonate-Group'] = [...user.impersonateGroups];
  for (const [key, values] of Object.entries(user.impersonateExtra ?? {})) {
    const name = encodeURIComponent(key).replaceAll('(', '%28').replaceAll(')', '%29');
    if (values.length > 0) headers[`Impersonate-Extra-${name}`] = [...values];
  }
  return headers;
}

/** The file wins over the inline token, which serves while the file is missing or empty. */
async function readToken(file: string, inline: string | undefined): Promise<string> {
  const text = await fs()
    .promises.readFile(file, 'utf8')
    .catch((error: unknown) => (inline ? '' : Promise.reject(error)));
  const token = text.trim() || inline;
  if (!token) throw new Error(`the tokenFile ${quote(file)} is empty`);
  return token;
}

function checkIdToken(idToken: unknown): void {
  const claims = Buffer.from(String(idToken).split('.')[1] ?? '', 'base64url').toString();
  const expiresAtSeconds = Number(/"exp"\s*:\s*(\d+)/.exec(claims)?.[1]);
  if (expiresAtSeconds * 1000 > Date.now()) return;
  throw new Error(
    'the id-token of the oidc auth-provider is missing or has expired, and refreshing it is not supported. ' +
      'Run kubectl once to refresh it, or use an exec plugin',
  );
}
