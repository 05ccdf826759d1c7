import type { KubeConfig } from '@kubernetes/client-node';
import { quote } from '../errors/text.ts';
import type { ClusterEntry, ExecConfig, UserEntry } from './entries.ts';

const EXEC_VERSIONS = ['client.authentication.k8s.io/v1', 'client.authentication.k8s.io/v1beta1'];
// client-node implements these. kubectl has only the first.
const AUTH_PROVIDERS = ['oidc', 'gcp', 'azure', 'exec', 'tokenFile'];

/** Refuses a current context that is incomplete, ambiguous or unsupported. Other contexts may be broken. */
export function checkContext(kubeConfig: KubeConfig): void {
  const name = kubeConfig.getCurrentContext();
  const context = kubeConfig.getContextObject(name);
  if (!context) {
    const known = kubeConfig.getContexts().map((entry) => quote(entry.name));
    const choices = known.slice(0, 10).join(', ') + (known.length > 10 ? ', ...' : '');
    const problem = name ? `has no context ${quote(name)}` : 'has no current-context';
    throw new Error(`The kubeconfig ${problem}. ${choices ? `Choose one of ${choices}` : 'Add a context'}.`);
  }
  const [cluster, user] = [kubeConfig.getCurrentCluster(), kubeConfig.getCurrentUser()];
  const clusterProblem = cluster
    ? problemOfCluster(cluster)
    : `is not defined, but the context ${quote(name)} uses it`;
  if (clusterProblem)
    throw new Error(`The kubeconfig's cluster ${quote(context.cluster)} ${clusterProblem}.`);
  const userProblem = user && problemOfUser(user);
  if (userProblem) throw new Error(`The kubeconfig's user ${quote(context.user)} ${userProblem}.`);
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
