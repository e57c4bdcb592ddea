import type { OnProgress } from '../../providers/provider.ts';
import { DESTROYS_AT_ONCE } from '../../runs/destroy.ts';
import { throwFirst } from './failure.ts';
import type { JsonFlag } from './options.ts';
import { paint, print, say, warn } from './output.ts';

/** One that cannot be destroyed is no reason to leave the rest running, so its error is thrown last. */
export async function removeEach<Target extends { id: string }>(
  targets: Target[],
  { json }: JsonFlag,
  remove: (target: Target, onProgress: OnProgress) => Promise<string[]>,
): Promise<{ destroyed: string[]; kept: string[] }> {
  const [kept, errors]: [string[], unknown[]] = [[], []];
  const queue = targets.values();
  const work = async (): Promise<void> => {
    for (const target of queue) {
      let said = '';
      const onProgress = (message: string): void => {
        if (message !== said) say(paint('cyan', `» ${target.id}: ${message}`));
        said = message;
      };
      try {
        kept.push(...(await remove(target, onProgress)));
        if (!json) print('', `Destroyed ${target.id}.`);
      } catch (error) {
        errors.push(error);
      }
    }
  };
  await Promise.all(Array.from({ length: DESTROYS_AT_ONCE }, work));
  kept.forEach(warn);
  throwFirst(errors);
  return { destroyed: targets.map(({ id }) => id), kept };
}
