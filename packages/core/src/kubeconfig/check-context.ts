import type { Context } from '@kubernetes/client-node';
import { quote, shortList } from '../errors/text.ts';
import type { ClusterEntry, Entries, ExecConfig, UserEntry } from './entries.ts';
import { effectiveUser } from './identity.ts';

const EXEC_VERSIONS = ['client.authentication.k8s.io/v1', 'client.authentication.k8s.io/v1beta1'];
// client-node implements these. kubectl has only the first.
const AUTH_PROVIDERS = ['oidc', 'gcp', 'azure', 'exec', 'tokenFile'];

export interface CurrentContext {
  context: Context;
  cluster: ClusterEntry;
  user: UserEntry;
}

/** Refuses a current context that is incomplete, ambiguous or unsupported. Other contexts may be broken. */
export function checkContext({ contexts, clusters, users, currentContext }: Entries): CurrentContext {
  const context = contexts.find(({ name }) => name === currentContext);
  if (!context) {
    const choices = shortList(
      contexts.map(({ name }) => quote(name)),
      10,
    );
    const problem = currentContext ? `has no context ${quote(currentContext)}` : 'has no current-context';
    throw new Error(`The kubeconfig ${problem}. ${choices ? `Choose one of ${choices}` : 'Add a context'}.`);
  }
  const cluster = clusters.find(({ name }) => name === context.cluster);
  const clusterProblem = cluster
    ? problemOfCluster(cluster)
    : `is not defined, but the context ${quote(context.name)} uses it`;
  if (!cluster || clusterProblem)
    throw new Error(`The kubeconfig's cluster ${quote(context.cluster)} ${clusterProblem}.`);
  const user = effectiveUser(
    users.find(({ name }) => name === context.user) ?? { name: context.user },
    cluster,
  );
  const userProblem = problemOfUser(user);
  if (userProblem) throw new Error(`The kubeconfig's user ${quote(context.user)} ${userProblem}.`);
  return { context, cluster, user };
}

function problemOfCluster({ server, caData, caFile }: ClusterEntry): string | undefined {
  const url = URL.canParse(server) ? new URL(server) : undefined;
  if (!url || !/^https?:$/.test(url.protocol)) return 'needs a server URL, such as https://host:6443';
  if (url.username || url.password)
    return "has credentials in its server URL, which is not supported. Use the user's username and password";
  return caData && caFile ? both('certificate-authority', 'certificate-authority-data') : undefined;
}

function problemOfUser(user: UserEntry): string | undefined {
  const { exec, authProvider, impersonateGroups = [], impersonateExtra = {} } = user;
  if (user.certData && user.certFile) return both('client-certificate', 'client-certificate-data');
  if (user.keyData && user.keyFile) return both('client-key', 'client-key-data');
  if ((user.certData || user.certFile) && !user.keyData && !user.keyFile)
    return 'has a client certificate but no client-key or client-key-data';
  if ((user.token || user.tokenFile) && user.username) return both('a token', 'a username');
  if (exec && authProvider) return both('exec', 'auth-provider');
  const addsToIdentity =
    user.impersonateUid || impersonateGroups.length + Object.keys(impersonateExtra).length > 0;
  if (addsToIdentity && !user.impersonateUser)
    return 'has as-groups, as-uid or as-user-extra without "as". Name the user to impersonate';
  if (authProvider && !AUTH_PROVIDERS.includes(authProvider.name ?? ''))
    return `has the auth-provider ${quote(authProvider.name)}, which is not supported. Use an exec plugin`;
  return exec ? problemOfExec(exec) : undefined;
}

function problemOfExec({ command, apiVersion, interactiveMode }: ExecConfig): string | undefined {
  if (!command) return 'has an exec plugin without a command';
  if (apiVersion && !EXEC_VERSIONS.includes(apiVersion))
    return `has the exec apiVersion ${quote(apiVersion)}, which is not supported. Use ${EXEC_VERSIONS.join(' or ')}`;
  if (interactiveMode && !['Never', 'IfAvailable', 'Always'].includes(interactiveMode))
    return `has the exec interactiveMode ${quote(interactiveMode)}. Use Never, IfAvailable or Always`;
  return undefined;
}

function both(first: string, second: string): string {
  return `has both ${first} and ${second}. Remove one`;
}
