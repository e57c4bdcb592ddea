#!/bin/bash
# Runs once, as root, at the end of the first boot. It has no terminal and no HOME.
set -euo pipefail
trap 'echo "Set-up failed on line $LINENO" >&2' ERR
export HOME=/root DEBIAN_FRONTEND=noninteractive

echo 'Creating the service account'
id app >/dev/null 2>&1 || useradd --system --home-dir /srv/app --shell /usr/sbin/nologin app
install -d -o app -g app -m 0750 /srv/app

echo 'Writing the configuration'
cat >/etc/app.env <<SETTINGS
APP_HOST=$(hostname)
APP_PORT=8080
SETTINGS

echo 'Done'
