import { app, dialog } from 'electron';
import { messageOf } from '../../../app/errors.ts';
import { findHome } from '../../store/home.ts';
import { RENDERER_FOLDER } from '../../workbench/bundle.ts';
import { startDesktop } from './desktop.ts';

// Not awaited: Electron becomes ready only once this module has finished.
startDesktop(findHome(), RENDERER_FOLDER).catch((error: unknown) => {
  dialog.showErrorBox('Firstboot could not start', messageOf(error));
  app.exit(1);
});
