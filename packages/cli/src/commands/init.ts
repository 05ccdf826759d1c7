import { flag } from '../flags/flags.ts';
import { notEmpty } from '../flags/values.ts';
import type { Command } from './command.ts';

export const init: Command<{ from?: string }> = {
  summary: 'Write a small working operator into a folder',
  operands: '<DIR>',
  groups: {
    'Options:': [
      flag(
        '--from <SOURCE>',
        "A folder of Keelson's tarballs, or a git URL. Default: where this command came from",
        notEmpty,
      ),
    ],
  },
  notes: 'The operator is named after the folder. No file is ever overwritten.',
  async run({ screen }, [folder = ''], { from }) {
    // No other command needs the templates.
    const { writeProject } = await import('../init/write-project.ts');
    const name = await writeProject(folder, from);
    screen.print([`Wrote the operator ${name}. In its folder, run:`, '  npm install', '  npm run dev']);
    return { reason: 'done' };
  },
};
