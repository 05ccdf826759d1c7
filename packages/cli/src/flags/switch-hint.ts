/** `--surge false` turns the switch on, and names a node "false". This is a sentence to append to its error, or nothing. */
export function switchHint(operands: readonly string[]): string {
  const value = operands.find((operand) => /^(true|false)$/i.test(operand));
  return value ? ` A switch takes its value after "=", as in --surge=${value}.` : '';
}
