import { LoaderCircle } from 'lucide-react';
import type { LucideIcon } from 'lucide-react';
import type { ComponentProps, ReactNode } from 'react';

interface Props extends ComponentProps<'button'> {
  icon?: LucideIcon | undefined;
  look?: 'primary' | 'danger' | 'primary danger' | 'quiet' | undefined;
}

const BUSY: ComponentProps<'button'> = { 'aria-disabled': true, onClick: (event) => event.preventDefault() };

/** A busy button ignores clicks. Unlike a disabled one, it keeps the focus. */
export function Button({
  icon: Icon,
  look,
  isBusy,
  children,
  ...rest
}: Props & { isBusy?: boolean }): ReactNode {
  return (
    <button type="button" className={`button ${look ?? ''}`} {...rest} {...(isBusy && BUSY)}>
      {isBusy ? <LoaderCircle className="spin" /> : Icon && <Icon />}
      {children}
    </button>
  );
}

export function IconButton({
  icon: Icon,
  label,
  ...rest
}: Props & { icon: LucideIcon; label: string }): ReactNode {
  return (
    <button type="button" className="button quiet icon" aria-label={label} title={label} {...rest}>
      <Icon />
    </button>
  );
}
