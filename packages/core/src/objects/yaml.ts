import type * as JsYaml from 'js-yaml';

export interface YamlDocument {
  value: unknown;
  /** Where it starts, from 1. */
  line: number;
}

const MAX_DEPTH = 1000;
// Aliases may repeat much of a document, but not multiply it without bound.
const MAX_VALUES_FROM_ALIASES = 1_000_000;

/**
 * The documents in a YAML or JSON file. A `SyntaxError` starts with the line, if there is one, and quotes nothing
 * from the file, which may hold credentials.
 */
export async function parseYaml(
  bytes: Uint8Array,
  { repeatedKeys = false }: { repeatedKeys?: boolean } = {},
): Promise<YamlDocument[]> {
  const text = separateJsonObjects(decode(bytes));
  const yaml = await import('js-yaml');
  const starts: { line: number; nodes: number }[] = [];
  let depth = 0;
  const options = {
    schema: schemaOf(yaml),
    json: repeatedKeys,
    maxDepth: MAX_DEPTH,
    maxTotalMergeKeys: MAX_VALUES_FROM_ALIASES,
    listener(event: JsYaml.EventType, { line }: JsYaml.State) {
      depth += event === 'open' ? 1 : -1;
      if (event === 'close') return;
      if (depth === 1) starts.push({ line: line + 1, nodes: 0 });
      starts.at(-1)!.nodes++;
    },
  };
  try {
    return yaml.loadAll(text, null, options).map((value, index) => {
      const { line, nodes } = starts[index]!;
      if (!hasMoreValues(value, nodes + MAX_VALUES_FROM_ALIASES)) return { value, line };
      throw new SyntaxError(
        `line ${line}: its aliases expand to more than ${MAX_VALUES_FROM_ALIASES} values`,
      );
    });
  } catch (error) {
    if (!(error instanceof yaml.YAMLException)) throw error;
    const { line } = error.mark;
    const hasTab = /^ *\t/.test(text.split('\n', line + 1)[line] ?? '') && !/^\s*[{[]/.test(text);
    const complaint = hasTab ? 'it is indented with a tab; use spaces' : error.reason.split(/: | ["!]/)[0];
    // oxlint-disable-next-line preserve-caught-error -- It quotes the lines.
    throw new SyntaxError(`line ${line + 1}: not valid YAML or JSON (${complaint})`);
  }
}

export async function stringifyYaml(documents: readonly object[]): Promise<string> {
  const { dump } = await import('js-yaml');
  return documents.map((document) => dump(document, { lineWidth: -1 })).join('---\n');
}

/** As in kubectl, `<<` merges, dates are text, and `defaultMode: 0644` is octal, not 644. */
function schemaOf(yaml: typeof JsYaml): JsYaml.Schema {
  const { int, merge } = (yaml as unknown as { types: Record<'int' | 'merge', JsYaml.Type> }).types;
  const integer = new yaml.Type('tag:yaml.org,2002:int', {
    kind: 'scalar',
    resolve: (text: string) => int.resolve(text),
    construct: (text: string) => (/^0[0-7]+$/.test(text) ? parseInt(text, 8) : int.construct(text)),
  });
  return yaml.CORE_SCHEMA.extend({ implicit: [integer, merge] });
}

function hasMoreValues(root: unknown, limit: number): boolean {
  const values = [root];
  for (const value of values) {
    if (values.length > limit) return true;
    if (typeof value === 'object' && value !== null)
      for (const child of Object.values(value)) values.push(child);
  }
  return false;
}

/** `jq` and `kubectl -o json` can print several objects in a row, which YAML reads only with a marker before each. */
function separateJsonObjects(text: string): string {
  return /^\s*\{/.test(text) ? text.replace(/\}([ \t\n]*\n)\{/g, '}$1--- {') : text;
}

function decode(bytes: Uint8Array): string {
  // YAML takes its encoding from the byte order mark. Windows PowerShell's `>` writes UTF-16.
  const encoding = { fffe: 'utf-16le', feff: 'utf-16be' }[Buffer.from(bytes.subarray(0, 2)).toString('hex')];
  try {
    const text = new TextDecoder(encoding, { fatal: true }).decode(bytes);
    return text.replace(/\r\n?/g, '\n').replace(/^\uFEFF/gm, '');
  } catch (cause) {
    throw new SyntaxError('not UTF-8 or UTF-16 text. Save it as UTF-8', { cause });
  }
}
