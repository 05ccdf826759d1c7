import { isRecord, quote } from '@keelson/core/toolkit';

/**
 * Command-line flags by name, such as `{ 'audit-log-path': file }`. A list repeats the flag, and `null` removes
 * one of the defaults.
 */
export type Flags = Readonly<
  Record<string, string | number | boolean | readonly string[] | null | undefined>
>;

/** Flags to add or override, per component. */
export interface ComponentArgs {
  etcd?: Flags | undefined;
  apiServer?: Flags | undefined;
  controllerManager?: Flags | undefined;
  scheduler?: Flags | undefined;
}

export type Component = keyof ComponentArgs;

const COMPONENTS = ['etcd', 'apiServer', 'controllerManager', 'scheduler'];

/** Checks the user's flags, and drops leading dashes and undefined values. */
export function normalizeArgs(args: ComponentArgs): ComponentArgs {
  const entries = Object.entries(args).map(([component, flags = {}]: [string, unknown]) => {
    if (!COMPONENTS.includes(component)) {
      throw new TypeError(`args has no component ${quote(component)}. Use ${COMPONENTS.join(', ')}.`);
    }
    if (!isRecord(flags)) {
      throw new TypeError(`args.${component} must be an object such as { v: 2 }, but is ${quote(flags)}.`);
    }
    const given = Object.entries(flags).filter(([, value]) => value !== undefined);
    return [component, Object.fromEntries(given.map(([name, value]) => [flagName(component, name), value]))];
  });
  return Object.fromEntries(entries) as ComponentArgs;
}

function flagName(component: string, text: string): string {
  const name = /^-{0,2}(\w[\w.-]*)$/.exec(text)?.[1];
  if (name) return name;
  throw new TypeError(
    `${quote(text)} in args.${component} is not a valid flag name. Write { 'flag-name': value }.`,
  );
}

export function toArguments(flags: Flags): string[] {
  return Object.entries(flags).flatMap(([name, value]) =>
    [value ?? []].flat().map((one) => `--${name}=${one}`),
  );
}
