import { Boxes, CopyPlus, Disc3, Ellipsis, FileCode2, Library } from 'lucide-react';
import type { LucideIcon } from 'lucide-react';
import { useId, useRef } from 'react';
import type { ReactNode } from 'react';
import { BAKING_PROVIDERS, CLOUD_IDS, GROUP_CLOUDS } from '../../app/contract/launch-terms.ts';
import { IconButton } from '../ui/button.tsx';
import { moveAmongButtons } from '../ui/focus.ts';
import { attempt } from '../ui/toasts.tsx';
import { exportTerraform } from './export-terraform.ts';
import { askToBake, launchSeveral } from './fleet-dialogs.tsx';
import './fleets.css';
import { browseGroups } from './templates-dialog.tsx';

interface Item {
  icon: LucideIcon;
  label: string;
  providers: readonly string[];
  where: string;
  run: (provider: string) => Promise<void>;
}

const ITEMS: Item[] = [
  {
    icon: CopyPlus,
    label: 'Launch several…',
    providers: ['sandbox', ...CLOUD_IDS],
    where: 'The sandbox and the five clouds',
    run: (provider) => launchSeveral(provider, false),
  },
  {
    icon: Boxes,
    label: 'Create a managed group…',
    providers: GROUP_CLOUDS,
    where: 'AWS and Google',
    run: (provider) => launchSeveral(provider, true),
  },
  {
    icon: Library,
    label: 'Groups and templates…',
    providers: GROUP_CLOUDS,
    where: 'AWS and Google',
    run: browseGroups,
  },
  {
    icon: Disc3,
    label: 'Bake an image…',
    providers: BAKING_PROVIDERS,
    where: 'The sandbox and Google',
    run: askToBake,
  },
  {
    icon: FileCode2,
    label: 'Export as Terraform…',
    providers: CLOUD_IDS,
    where: 'The five clouds',
    run: exportTerraform,
  },
];

export function MoreMenu({ provider }: { provider: string }): ReactNode {
  const id = useId();
  const menu = useRef<HTMLDivElement>(null);
  return (
    <>
      <IconButton
        icon={Ellipsis}
        label="Fleets, groups and export"
        className="button quiet icon more-button"
        popoverTarget={id}
      />
      <div
        ref={menu}
        id={id}
        popover="auto"
        className="more-menu"
        onToggle={({ newState }) =>
          newState === 'open' && menu.current?.querySelector<HTMLElement>(':enabled')?.focus()
        }
      >
        {ITEMS.map(({ icon: Icon, label, providers, where, run }) => (
          <button
            key={label}
            type="button"
            className="item"
            disabled={!providers.includes(provider)}
            onKeyDown={(event) => moveAmongButtons(event, ['ArrowUp', 'ArrowDown'])}
            onClick={() => {
              // That gives the focus back to the menu's button, for a dialog to return it to.
              menu.current?.hidePopover();
              attempt(run(provider));
            }}
          >
            <Icon /> <span className="fill">{label}</span>
            {!providers.includes(provider) && <small>{where}</small>}
          </button>
        ))}
      </div>
    </>
  );
}
