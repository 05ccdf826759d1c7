import { quote } from '../errors/text.ts';
import { fs } from '../built-in-modules.ts';
import type { ClusterEntry, UserEntry } from './entries.ts';

/** kubectl sends no credentials over plain HTTP, and runs no plugin for a user who has others. */
export function effectiveUser(user: UserEntry, cluster: ClusterEntry | null): UserEntry {
  if (cluster?.server.startsWith('http:'))
    return Object.fromEntries(
      Object.entries(user).filter(([field]) => /^(name$|impersonate)/.test(field)),
    ) as UserEntry;
  const hasOthers = user.token || user.tokenFile || user.username || user.certData || user.certFile;
  return user.exec && hasOthers ? { ...user, exec: null } : user;
}

/** The headers that say who the user is, apart from an exec plugin's token. */
export async function identityHeaders(user: UserEntry): Promise<Record<string, string | string[]>> {
  const headers: Record<string, string | string[]> = {};
  let token = user.tokenFile ? await readToken(user.tokenFile, user.token) : user.token;
  if (user.authProvider?.name === 'oidc') token ||= checkIdToken(user.authProvider.config?.['id-token']);
  if (token) headers['Authorization'] = `Bearer ${token}`;
  if (user.impersonateUser) headers['Impersonate-User'] = user.impersonateUser;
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

function checkIdToken(idToken: unknown): string {
  const claims = Buffer.from(String(idToken).split('.')[1] ?? '', 'base64url').toString();
  const expiresAtSeconds = Number(/"exp"\s*:\s*(\d+)/.exec(claims)?.[1]);
  if (expiresAtSeconds * 1000 > Date.now()) return String(idToken);
  throw new Error(
    'the id-token of the oidc auth-provider is missing or has expired, and refreshing it is not supported. ' +
      'Run kubectl once to refresh it, or use an exec plugin',
  );
}
