/** The client's own writes take `dryRun`, so a caller may expect it here, where ignoring it would really write. */
export function refuseDryRun(options: object | undefined): void {
  if (options && 'dryRun' in options && options.dryRun) {
    throw new TypeError(
      'This call has no dryRun option. For a preview, pass it a client from createDryRunClient.',
    );
  }
}
