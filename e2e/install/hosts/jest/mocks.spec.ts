import { createDryRunClient } from '@keelson/apiclient';
import { drainNode } from '@keelson/drain';

jest.mock('@keelson/drain');

test('a package can be mocked', async () => {
  jest.mocked(drainNode).mockRejectedValue(new Error('A budget blocks it.'));
  await expect(drainNode(createDryRunClient(), 'worker-1')).rejects.toThrow('A budget blocks it.');
});
