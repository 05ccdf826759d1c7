import type { Configuration } from '@kubernetes/client-node';
import { KubeError } from '../errors/kube-error.ts';
import { importClientNode } from '../import-client-node.ts';
import type { HttpMethod } from '../transport/transport.ts';
import type { KubeClient, RawResponse } from './kube-client.ts';
import { checkRawPath } from './paths.ts';

// The generated classes insist on an absolute URL. Only its path and query are used.
const PLACEHOLDER_ORIGIN = 'https://keelson.invalid';

/**
 * One of client-node's API classes (`CoreV1Api`, `KubernetesObjectApi`, ...) on our client: pooled, with deadlines,
 * path checks and dry run. Its serializer is still client-node's, which drops fields that its models lack.
 * This call loads client-node, and needs version 1 or later.
 *
 * @example
 * const core = await makeApiClient(client, CoreV1Api);
 * const { items } = await core.listNode();
 */
export async function makeApiClient<Api>(
  client: Pick<KubeClient, 'request'>,
  ApiClass: new (configuration: Configuration) => Api,
): Promise<Api> {
  const { createConfiguration, ResponseContext, ServerConfiguration, wrapHttpLibrary } =
    await importClientNode('makeApiClient');
  const server = new ServerConfiguration(PLACEHOLDER_ORIGIN, {});
  const configuration = createConfiguration({
    baseServer: {
      makeRequestContext(path, method) {
        // Checked here, before `new URL` folds ".." and drops the slash that an empty name leaves.
        checkRawPath(path.split('?')[0] ?? '');
        return server.makeRequestContext(path, method);
      },
    },
    httpApi: wrapHttpLibrary({
      async send(request) {
        const { pathname, search } = new URL(request.getUrl());
        const { status, headers, text } = await client
          .request({
            method: request.getHttpMethod() as HttpMethod,
            path: pathname + search,
            headers: request.getHeaders(),
            body: request.getBody() as string | undefined,
          })
          .catch(refusalAsResponse);
        const flatHeaders = Object.fromEntries(
          Object.entries(headers).map(([name, value]) => [name, String(value)]),
        );
        return new ResponseContext(status, flatHeaders, {
          text: async () => text,
          binary: async () => Buffer.from(text),
          stream: () => null,
        } as ConstructorParameters<typeof ResponseContext>[2]);
      },
    }),
  });
  return new ApiClass(configuration);
}

/** Existing code expects an `ApiException`, which the API class makes from the response. */
function refusalAsResponse(error: unknown): Omit<RawResponse, 'json'> {
  if (!(error instanceof KubeError)) throw error;
  const { code, reason, details, serverMessage: message, retryAfterMs } = error;
  return {
    status: code,
    headers: {
      'content-type': 'application/json',
      ...(retryAfterMs !== undefined && { 'retry-after': String(Math.ceil(retryAfterMs / 1000)) }),
    },
    text: JSON.stringify({
      kind: 'Status',
      apiVersion: 'v1',
      status: 'Failure',
      message,
      reason,
      details,
      code,
    }),
  };
}
