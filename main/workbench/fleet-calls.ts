// Ties the calls about fleets, groups and templates to their services.
import { existsSync } from 'node:fs';
import { z } from 'zod';
import { whereSchema } from '../../app/contract/fleets.ts';
import { CLOUD_IDS } from '../../app/contract/launch-terms.ts';
import { exportTerraform } from '../../app/export/terraform.ts';
import { resizeGroup, updateGroup } from '../fleets/own-group.ts';
import { browse, diffTemplate, openTemplate, saveTemplate } from '../fleets/templates.ts';
import { revisit, visitGroup } from '../fleets/visit.ts';
import { bakedImages } from '../providers/sandbox/baked.ts';
import { needsConsent } from '../runs/consent.ts';
import { PRIVATE_FILE } from '../store/home.ts';
import { replaceFile } from '../store/replace-file.ts';
import { api } from './calls.ts';
import { usersPath } from './documents.ts';

export const fleets = {
  revisit: api.fleets.revisit.handler(async ({ input, context }) => ({
    id: context.runs.adopt(await revisit(context.home, input.id, input.options, true)),
  })),
  browse: api.fleets.browse.handler(({ input, context }) => browse(context.home, input)),
  watchGroup: api.fleets.watchGroup.handler(
    async ({ input: { passphrase, keyFile, login, ...rest }, context }) => {
      const visit = {
        ...rest,
        login: { ...login, keyFile },
        isEndless: true,
        askPassphrase: async () => passphrase,
      };
      return { id: context.runs.adopt(await visitGroup(context.home, visit)) };
    },
  ),
  resize: api.fleets.resize.handler(({ input: { id, size, yes }, context }) =>
    resizeGroup(
      context.home,
      id,
      size,
      async (terms) => yes || Promise.reject(needsConsent(terms.join('\n'))),
    ),
  ),
  update: api.fleets.update.handler(async ({ input: { id, userData, options }, context: { home, runs } }) => {
    // The watch holds the group's lock. It carries on where it was.
    const wasWatched = runs.isInHand(id);
    await runs.stop(id);
    try {
      return await updateGroup(home, id, userData, options);
    } finally {
      if (wasWatched) await runs.resume(id);
    }
  }),
  openTemplate: api.fleets.openTemplate.handler(({ input, context }) =>
    openTemplate(context.home, input.where, input.id),
  ),
  diffTemplate: api.fleets.diffTemplate.handler(({ input: { id, userData, options }, context }) =>
    diffTemplate(context.home, whereSchema.parse(options), id, userData, options),
  ),
  saveTemplate: api.fleets.saveTemplate.handler(({ input: { options, ...rest }, context }) =>
    saveTemplate(context.home, { ...rest, options: { ...options, ...whereSchema.parse(options) } }),
  ),
  // The editor works without Podman.
  bakedImages: api.fleets.bakedImages.handler(() => bakedImages().catch(() => [])),
  exportTerraform: api.fleets.exportTerraform.handler(
    async ({ input: { userData, options, ...input }, context }) => {
      const path = await usersPath(context.home, input.path);
      if (existsSync(path) && !input.overwrite) return false;
      const settings = {
        name: userData.files[0]?.name ?? '',
        checks: options.checks,
        gzip: options.gzip,
        placement: options,
      };
      const [main] = await exportTerraform(userData, z.enum(CLOUD_IDS).parse(options.provider), settings);
      await replaceFile(path, main?.bytes ?? '', PRIVATE_FILE);
      return true;
    },
  ),
};
