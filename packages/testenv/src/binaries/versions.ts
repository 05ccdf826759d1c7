import { quote } from '@keelson/core/toolkit';

export const DEFAULT_VERSION = '1.34.3';

const TESTED_VERSIONS = ['1.30.3', '1.31.4', '1.32.3', '1.33.4', DEFAULT_VERSION];
const VARIABLE = 'KEELSON_TESTENV_VERSION';

/** The full version that the option, or else the variable, asks for. */
export function resolveVersion(
  option: string | undefined,
  environment: Readonly<Record<string, string | undefined>>,
): string | undefined {
  const given = option ?? (environment[VARIABLE] || undefined);
  if (given === undefined) return undefined;
  const version = typeof given === 'string' ? given.trim().replace(/^v/, '') : '';
  if (/^1\.\d+\.\d+$/.test(version)) return version;
  const tested = TESTED_VERSIONS.find((candidate) => candidate.replace(/\.\d+$/, '') === version);
  if (tested) return tested;
  throw new TypeError(
    `${option === undefined ? VARIABLE : 'kubernetesVersion'} must be a string such as "1.30" or "1.30.3", ` +
      `but is ${quote(given)}. The tested versions are ${TESTED_VERSIONS.join(', ')}.`,
  );
}
