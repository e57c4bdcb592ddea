// Instance templates and launch templates that are the user's to keep. They cost nothing, and are not in the ledger.
import { makeMark } from '../../app/cloud/mark.ts';
import { unknownChoice } from '../../app/cloud/choose.ts';
import type { Browsed, TemplateDiff, Where } from '../../app/contract/fleets.ts';
import type { LaunchOptions } from '../../app/contract/launch.ts';
import type { UserData } from '../../app/delivery/assemble.ts';
import { encode, requireSendable } from '../../app/delivery/encode.ts';
import type { EncodeOptions } from '../../app/delivery/encode.ts';
import { diffCarried, filesIn } from '../../app/fleet/template-parts.ts';
import type { SourceFile } from '../../app/userdata/source.ts';
import { makeChoices } from '../cloud/choices.ts';
import { openGroups } from '../cloud/group-access.ts';
import type { Template } from '../cloud/groups.ts';
import { carriedFields, orderOf } from '../cloud/order.ts';
import { EXAMPLE_RUN_ID } from '../providers/provider.ts';
import { findProvider } from '../providers/registry.ts';
import { passLint } from '../runs/lint-gate.ts';
import type { Home } from '../store/home.ts';

export interface TemplateRequest {
  name: string;
  /** A template whose other settings it takes. */
  from?: string | undefined;
  userData: UserData;
  options: LaunchOptions & Where;
}

export async function browse(home: Home, where: Where): Promise<Browsed> {
  const { groups, region } = await openGroups(home, where);
  const [templates, listed] = await Promise.all([groups.listTemplates(region), groups.listGroups(region)]);
  return { region, templates, groups: listed };
}

export async function openTemplate(
  home: Home,
  where: Where,
  id: string,
): Promise<{ id: string; files: SourceFile[]; problems: string[] }> {
  const template = await requireTemplate(home, where, id);
  return { id: template.id, ...(await filesIn(template.carried)) };
}

export async function diffTemplate(
  home: Home,
  where: Where,
  id: string,
  userData: UserData,
  options: EncodeOptions,
): Promise<TemplateDiff> {
  const { payload, startupScript, hasUserData } = await encode(userData, where.provider, options);
  const project = {
    ...(hasUserData && { 'user-data': payload }),
    ...(startupScript && { 'startup-script': startupScript }),
  };
  const template = await requireTemplate(home, where, id);
  return { id: template.id, patch: await diffCarried(template.carried, project) };
}

/** On AWS, a name that is taken gets a new version. Gives the id. */
export async function saveTemplate(
  home: Home,
  { name, from, userData, options }: TemplateRequest,
): Promise<string> {
  (await findProvider(options.provider)).check(options);
  const encoded = await encode(userData, options.provider, options);
  requireSendable(encoded);
  await passLint(encoded.files, userData, { provider: options.provider }, options);
  const { cloud, account, groups, region } = await openGroups(home, options);
  const base =
    from === undefined ? await groups.readTemplate(region, name) : await requireTemplate(home, options, from);
  const { signal } = new AbortController();
  if (base && !options.size && !options.image)
    return groups.deriveTemplate(name, { region, id: base.id }, carriedFields(encoded), signal);

  const choices = await makeChoices(home, cloud, account, options);
  if (base) {
    const changes = {
      ...carriedFields(encoded),
      ...(options.size && { size: choices.size }),
      ...(options.image && { image: choices.image }),
    };
    return groups.deriveTemplate(name, { region, id: base.id }, changes, signal);
  }
  const order = orderOf(cloud, options, choices, {
    mark: makeMark(EXAMPLE_RUN_ID, null, 0),
    encoded,
    publicKey: '',
  });
  return groups.createTemplate(name, order, signal);
}

async function requireTemplate(home: Home, where: Where, id: string): Promise<Template> {
  const { groups, region } = await openGroups(home, where);
  const template = await groups.readTemplate(region, id);
  if (template) return template;
  throw unknownChoice('template', id, await groups.listTemplates(region), `${where.provider} in ${region}`);
}
