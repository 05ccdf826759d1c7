import type { Logger } from '../logger.ts';

/** Calls a callback that only observes. If it throws or rejects, the work goes on and the process lives. */
export function notify<Args extends unknown[]>(
  observer: ((...args: Args) => unknown) | undefined,
  ...args: Args
): void {
  try {
    const result = observer?.(...args);
    if (result) Promise.resolve(result).catch(() => {});
  } catch {
    // There is nowhere to report it: the logger is such a callback too.
  }
}

/** A logger whose failures are ignored. */
export function safeLogger(logger: Logger | undefined): Logger | undefined {
  if (!logger) return undefined;
  const at =
    (level: keyof Logger) =>
    (fields: object, message: string): void =>
      notify(() => logger[level](fields, message));
  return { debug: at('debug'), info: at('info'), warn: at('warn'), error: at('error') };
}
