import type { KubeConfig } from '@kubernetes/client-node';
import { checkContext } from './check-context.ts';
import type { UserEntry } from './entries.ts';
import { effectiveUser, identityHeaders } from './identity.ts';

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
      const headers = await headersOf(this);
      await stock.applyToHTTPSOptions.call(this, options);
      options.headers = Object.assign(options.headers ?? {}, headers);
    },

    async applySecurityAuthentication(request) {
      const headers = Object.entries(await headersOf(this));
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

function headersOf(kubeConfig: KubeConfig): ReturnType<typeof identityHeaders> {
  // Checked again, as `setCurrentContext` may have chosen another one.
  return identityHeaders(checkContext(kubeConfig).user);
}
