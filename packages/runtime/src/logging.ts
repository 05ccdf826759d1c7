import type { Logger } from '@keelson/core';
import { isRecord, messageOf, notify } from '@keelson/core/toolkit';

/** A logger that adds `fields` to every line, and never throws. It is silent if there is no logger to pass them to. */
export function withFields(logger: Logger | undefined, fields: object = {}): Logger {
  const at =
    (level: keyof Logger) =>
    (more: object, message: string): void =>
      logger && notify(() => logger[level]({ ...fields, ...more }, message));
  return { debug: at('debug'), info: at('info'), warn: at('warn'), error: at('error') };
}

const MAX_CAUSES = 5;

export const LEVELS = ['debug', 'info', 'warn', 'error'] as const;

/** Writes one JSON object on each line, from this level up. */
export function standardError(lowest: keyof Logger): Logger {
  const at = (level: keyof Logger): Logger['info'] =>
    LEVELS.indexOf(level) < LEVELS.indexOf(lowest)
      ? () => {}
      : (fields, message) => writeLine(level, fields, message);
  return { debug: at('debug'), info: at('info'), warn: at('warn'), error: at('error') };
}

/** The logger of a manager or controller that was given none. */
export const STANDARD_ERROR: Logger = standardError('warn');

function writeLine(level: string, { err, ...fields }: { err?: unknown }, msg: string): void {
  const line = { time: new Date(), level, msg, ...fields, err: describeError(err, MAX_CAUSES) };
  let text: string;
  try {
    text = JSON.stringify(line);
  } catch {
    // A field is circular, or a bigint.
    text = JSON.stringify({ time: line.time, level, msg, err: line.err });
  }
  // Unlike a write to the stream, this survives a closed pipe.
  // oxlint-disable-next-line no-console
  console.error(text);
}

/** Other fields are left out, since HTTP libraries hang whole requests on their errors, credentials included. */
function describeError(error: unknown, causes: number): object | undefined {
  if (error === undefined) return undefined;
  const { name, stack, cause } = isRecord(error) ? error : ({} as Record<string, unknown>);
  return {
    type: name,
    message: messageOf(error),
    stack,
    cause: causes > 0 ? describeError(cause, causes - 1) : undefined,
  };
}
