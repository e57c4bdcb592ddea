import icon from '../../assets/icon.svg';
import { info } from '../connection/api.ts';
import { Dialog, ask } from '../ui/dialog.tsx';

export async function showAbout(): Promise<void> {
  await ask((close) => (
    <Dialog title="About Firstboot" close={close}>
      <div className="row about">
        <img src={icon} alt="" width={56} height={56} />
        <div>
          <strong>Version {info.version}</strong>
          <p className="muted">
            See what user-data is sent, prove that it arrived, and learn whether it worked.
          </p>
        </div>
      </div>
    </Dialog>
  ));
}
