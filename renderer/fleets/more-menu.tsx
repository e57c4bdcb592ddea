import { Boxes, CopyPlus, Disc3, Ellipsis, FileCode2, Library } from 'lucide-react';
import type { LucideIcon } from 'lucide-react';
import { useId, useRef } from 'react';
import type { ReactNode } from 'react';
import { perform } from '../ui/action.ts';
import { IconButton } from '../ui/button.tsx';
import { moveAmongButtons } from '../ui/focus.ts';
import { fleetActions } from './actions.ts';
import type { FleetCommand } from './actions.ts';
import './fleets.css';

const ITEMS: [FleetCommand, LucideIcon, string][] = [
  ['launch-several', CopyPlus, 'Launch several…'],
  ['create-group', Boxes, 'Create a managed group…'],
  ['browse-groups', Library, 'Groups and templates…'],
  ['bake', Disc3, 'Bake an image…'],
  ['export-terraform', FileCode2, 'Export as Terraform…'],
];

export function MoreMenu({ provider }: { provider: string }): ReactNode {
  const id = useId();
  const menu = useRef<HTMLDivElement>(null);
  const actions = fleetActions(provider);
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
        {ITEMS.map(([command, Icon, label]) => {
          const action = actions[command];
          return (
            <button
              key={command}
              type="button"
              className="item"
              disabled={'needs' in action}
              onKeyDown={(event) => moveAmongButtons(event, ['ArrowUp', 'ArrowDown'])}
              onClick={() => {
                // That gives the focus back to the menu's button, for a dialog to return it to.
                menu.current?.hidePopover();
                perform(action);
              }}
            >
              <Icon /> <span className="fill">{label}</span>
              {'needs' in action && <small>Needs {action.needs}</small>}
            </button>
          );
        })}
      </div>
    </>
  );
}
