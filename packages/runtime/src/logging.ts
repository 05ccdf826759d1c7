import type { Logger } from '@keelson/core';
import { notify } from '@keelson/core/toolkit';

/** A logger that adds `fields` to every line, and never throws. It is silent if there is no logger to pass them to. */
export function withFields(logger: Logger | undefined, fields: object = {}): Logger {
  const at =
    (level: keyof Logger) =>
    (more: object, message: string): void =>
      logger && notify(() => logger[level]({ ...fields, ...more }, message));
  return { debug: at('debug'), info: at('info'), warn: at('warn'), error: at('error') };
}
