import { isForbidden, type KubeClient, type Logger, type ObjectKey, type Resource } from '@keelson/core';
import { describeObject, LiveSet, messageOf } from '@keelson/core/toolkit';

/** Calls `onChange` when one object changes. Selecting it by name lets a Role name it in `resourceNames`. */
export function watchObject(
  client: Pick<KubeClient, 'list' | 'watch'>,
  resource: Resource,
  key: ObjectKey,
  { onChange, signal, logger }: { onChange: () => void; signal: AbortSignal; logger: Logger | undefined },
): void {
  const set: LiveSet<object> = new LiveSet(client, resource, {
    namespace: key.namespace,
    fieldSelector: { 'metadata.name': key.name },
    signal,
    onChange(event) {
      if (event && event.type !== 'error') onChange();
      if (event) return;
      logger?.warn(
        { error: messageOf(set.failure) },
        `Cannot watch ${describeObject(resource, key)}, so changes to it are noticed late.${isForbidden(set.failure) ? ' Grant list and watch.' : ''}`,
      );
    },
  });
}
