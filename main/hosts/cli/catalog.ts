import { placementSchema } from '../../../app/contract/clouds.ts';
import type { Catalog } from '../../../app/contract/clouds.ts';
import type { CloudId } from '../../../app/contract/launch-terms.ts';
import { describeCloudInit, formatMemory, formatPrice, matchesWords } from '../../../app/contract/wording.ts';
import { catalogFor } from '../../cloud/catalog.ts';
import { loadCloud } from '../../providers/registry.ts';
import { findHome } from '../../store/home.ts';
import { parseOrRefuse } from './failure.ts';
import type { JsonFlag } from './options.ts';
import { printJson, printTable, say } from './output.ts';

interface Flags extends JsonFlag {
  provider: CloudId;
  refresh?: boolean;
}

type Kind = 'regions' | 'sizes' | 'images';

export async function run(kind: Kind, words: string[], flags: Flags): Promise<number> {
  const where = parseOrRefuse(placementSchema, flags);
  const catalog = await catalogFor(
    findHome(),
    await loadCloud(flags.provider),
    where,
    flags.refresh ?? false,
  );
  const [headings = [], ...rows] = tableOf(catalog, kind);
  const isMatch = (_: unknown, index: number): boolean =>
    matchesWords(rows[index]?.join(' ') ?? '', words.join(' '));
  const { region, defaults } = catalog;
  if (flags.json) printJson({ region, defaults, [kind]: [...catalog[kind]].filter(isMatch) });
  else if (rows.some(isMatch)) printTable([headings, ...rows.filter(isMatch)]);
  else say('Nothing matches.');
  return 0;
}

function tableOf({ regions, sizes, images, defaults }: Catalog, kind: Kind): string[][] {
  const mark = (id: string): string => (id === defaults.size || id === defaults.image ? 'default' : '');
  if (kind === 'regions') return [['ID', 'NAME'], ...regions.map(({ id, label }) => [id, label])];
  if (kind === 'images')
    return [
      ['ID', 'NAME', 'CPU', 'USER', '', ''],
      ...images.map((image) => [
        image.id,
        image.label,
        image.architecture,
        image.user,
        describeCloudInit(image.hasCloudInit),
        mark(image.id),
      ]),
    ];
  return [
    ['ID', 'CPUS', 'MEMORY', 'CPU', 'AN HOUR', ''],
    ...sizes.map(({ id, cpus, memoryMb, architecture, hourlyPrice }) => [
      id,
      String(cpus),
      formatMemory(memoryMb),
      architecture,
      hourlyPrice === null ? '-' : formatPrice(hourlyPrice),
      mark(id),
    ]),
  ];
}
