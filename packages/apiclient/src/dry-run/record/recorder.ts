import { asKubeError, cloneObject, groupOf, type Resource, toWire, type Writer } from '@keelson/core';
import { notify, printable } from '@keelson/core/toolkit';
import { listAt, type Wire, withFields } from '../../wire.ts';
import type { DryRunAction, RecordedAction } from '../action.ts';
import type { Outcome } from '../outcome.ts';
import { diffOf } from './diff.ts';
import { defaultMarshal, type MarshalFunc, printWithLinePrefix } from './print.ts';
import { isSensitive, redact, redactPatch } from './redact.ts';

/** What a dry-run client prints. */
export interface DryRunLogOptions {
  /** Gets the `[dryrun]` log. Without one, nothing is printed. */
  writer?: Writer | undefined;
  /** Default: `defaultMarshal`. */
  marshal?: MarshalFunc | undefined;
  /** Also prints what each get and list returned. Default false. */
  printGetAndList?: boolean | undefined;
}

/** Keeps `actions` and writes the log. Secret values go no further than this. */
export class Recorder {
  readonly actions: RecordedAction[] = [];
  readonly #options: DryRunLogOptions;
  readonly #isPreview: boolean;

  /** Only the log of a preview, as opposed to a fake, says which writes no server has checked. */
  constructor(options: DryRunLogOptions, isPreview: boolean) {
    this.#isPreview = isPreview;
    this.#options = options;
  }

  record(action: DryRunAction, { change, unapplied, unverified, failure }: Outcome): RecordedAction {
    const { resource, object, patch } = action;
    const hide = isSensitive(resource, object ?? patch?.body);
    const details = {
      object: hide ? redact(object) : object,
      patch: patch && (hide ? redactPatch(patch) : cloneObject(patch)),
      diff: change && diffOf(change.before, change.after, hide),
      unapplied,
      unverified,
      // Only the reason: a reactor's message may quote anything.
      error: failure === undefined ? undefined : (asKubeError(failure)?.reason ?? 'Error'),
    };
    const entry = { ...action, ...withFields({}, details) };
    this.actions.push(entry);
    return entry;
  }

  /** A `writer` or `marshal` that fails costs a part of the log, and never the call. */
  log(entry: RecordedAction, outcome: Outcome): void {
    const { writer } = this.#options;
    if (writer)
      notify(() => this.#print({ write: (text) => notify(() => writer.write(text)) }, entry, outcome));
  }

  #print(writer: Writer, entry: RecordedAction, { reply, isUnhandled }: Outcome): void {
    const { marshal = defaultMarshal, printGetAndList } = this.#options;
    const { verb, resource, object, patch, diff } = entry;
    const say = (line: string): unknown => writer.write(`[dryrun] ${printable(line)}\n`);
    const attach = (title: string, text: string): void => {
      say(`${title}:`);
      printWithLinePrefix(
        writer,
        text
          .split(/\r?\n/)
          .map((line) => line.split('\t').map(printable).join('\t'))
          .join('\n'),
        '\t',
      );
    };
    for (const line of headerOf(entry)) say(line);
    if (object) attach('Attached object', marshal(toWire(resource, object), resource));
    if (patch) attach(`Attached ${patch.type} patch`, JSON.stringify(patch.body));
    if (diff) attach('Changes', diff);
    if (diff === '') say('Nothing would change');
    if (entry.unapplied) say(`Not applied to the simulated state: ${entry.unapplied}`);
    if (entry.unverified && this.#isPreview) say(`Not checked by the server: ${entry.unverified}`);
    if (isUnhandled) say('The getter does not handle this action');
    if (entry.error) say(`Failed: ${entry.error}`);
    if (printGetAndList && (verb === 'get' || verb === 'list') && typeof reply === 'object') {
      attach('Returned', marshal(shownReply(resource, verb, reply), resource));
    }
  }
}

function headerOf({
  verb,
  resource,
  subresource,
  namespace,
  name,
  labelSelector,
  fieldSelector,
}: DryRunAction): string[] {
  const { apiVersion, plural } = resource;
  const target = subresource ? `${plural}/${subresource}` : plural;
  const groupVersion = groupOf(apiVersion) ? apiVersion : `core/${apiVersion}`;
  const details = {
    'Resource name': name,
    Namespace: namespace,
    'Label selector': labelSelector,
    'Field selector': fieldSelector,
  };
  return [
    `Would perform action ${verb.toUpperCase()} on resource "${target}" in API group "${groupVersion}"`,
    ...Object.entries(details).flatMap(([title, value]) => (value ? [`${title}: "${value}"`] : [])),
  ];
}

/** Always a copy, since `marshal` is user code and the reply is the stored object. */
function shownReply(resource: Resource, verb: 'get' | 'list', reply: Wire): Wire {
  if (!isSensitive(resource, reply)) return cloneObject(reply);
  return cloneObject(
    verb === 'get' ? redact(reply) : { ...reply, items: listAt(reply, 'items').map((item) => redact(item)) },
  );
}
