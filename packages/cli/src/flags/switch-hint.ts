/** `--surge false` turns the switch on, and names a node "false". */
export function isStrayValue(operand: string): boolean {
  return /^(true|false)$/i.test(operand);
}

/** A sentence to append to an error about these operands, or nothing. */
export function switchHint(operands: readonly string[]): string {
  const value = operands.find(isStrayValue);
  return value ? ` A switch takes its value after "=", as in --surge=${value}.` : '';
}
