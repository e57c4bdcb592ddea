import { EventEmitter } from 'node:events';
import { join } from 'node:path';
import { z } from 'zod';
import { preferencesSchema } from '../../app/contract/window.ts';
import type { Preferences } from '../../app/contract/window.ts';
import { FirstbootError } from '../../app/errors.ts';
import type { Home } from '../store/home.ts';
import { readStored, writePrivate } from '../store/json-file.ts';

const PREFERENCES_VERSION = 1;

const { theme, panes, recent, bounds } = preferencesSchema.shape;
// One bad field does not cost the others.
const fieldsSchema = z.object({
  theme: theme.catch('system'),
  panes: panes.catch({}),
  recent: recent.catch([]),
  bounds: bounds.catch(null),
});
const storedSchema = fieldsSchema.extend({ version: z.literal(PREFERENCES_VERSION) });

/** `window.json`. Nothing in it is worth an error: what cannot be read is a default, and what cannot be written lasts until the end. */
export class PreferenceStore extends EventEmitter<{ change: [Preferences] }> {
  /** Settles once every change so far has been written, or has failed to be. */
  written: Promise<void> = Promise.resolve();
  private readonly path: string;
  private current: Promise<Preferences>;

  constructor(home: Home) {
    super();
    this.path = join(home.root, 'window.json');
    this.current = this.onDisk().then((stored) => fieldsSchema.parse(stored ?? {}));
  }

  read(): Promise<Preferences> {
    return this.current;
  }

  async change(fields: Partial<Preferences>): Promise<void> {
    this.current = this.current.then((before) => ({ ...before, ...fields }));
    this.written = this.written.then(() => this.write(fields)).catch(() => {});
    this.emit('change', await this.current);
    await this.written;
  }

  /** Onto what is there now, since Electron and `firstboot ui` may both be open. */
  private async write(fields: Partial<Preferences>): Promise<void> {
    const stored = await this.onDisk();
    if (stored)
      await writePrivate(
        this.path,
        JSON.stringify({ version: PREFERENCES_VERSION, ...stored, ...fields }, null, 2),
      );
  }

  /** Null if a later release wrote it, and then it is left alone. */
  private async onDisk(): Promise<Partial<Preferences> | null> {
    try {
      return (await readStored(this.path, storedSchema, PREFERENCES_VERSION)) ?? {};
    } catch (error) {
      return error instanceof FirstbootError && error.code === 'newer-format' ? null : {};
    }
  }
}
