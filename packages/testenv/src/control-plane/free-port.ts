import { randomInt } from 'node:crypto';
import { createServer } from 'node:net';

// Below the ephemeral port range, so that no outgoing connection takes our port during a restart.
const FIRST_PORT = 12_000;
const LAST_PORT = 32_000;

/** A port on 127.0.0.1 that was free a moment ago, for a flag such as `secure-port`. */
export async function getFreePort(): Promise<number> {
  for (let attempt = 1; ; attempt++) {
    const port = randomInt(FIRST_PORT, LAST_PORT);
    try {
      await new Promise((resolve, reject) => {
        const server = createServer().on('error', reject);
        server.listen(port, '127.0.0.1', () => server.close(resolve));
      });
      return port;
    } catch (error) {
      if (attempt === 100) throw error;
    }
  }
}
