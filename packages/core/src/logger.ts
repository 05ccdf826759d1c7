/** A structured logger; pino fits. Without one, Keelson is silent. */
export interface Logger {
  debug(fields: object, message: string): void;
  info(fields: object, message: string): void;
  warn(fields: object, message: string): void;
  error(fields: object, message: string): void;
}

/** Takes text for people to read; `process.stdout` fits. */
export interface Writer {
  write(text: string): unknown;
}
