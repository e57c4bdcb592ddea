#!/bin/sh
# Runs once inside a new root file system and makes it boot like a cloud image in a container.
set -eu

# Every guest makes its own identity.
: >/etc/machine-id
rm -f /var/lib/dbus/machine-id /etc/ssh/ssh_host_*

# Podman provides the disks, the network and the resolver.
: >/etc/fstab
for unit in systemd-networkd.service systemd-networkd.socket systemd-networkd-wait-online.service \
  systemd-resolved.service systemd-timesyncd.service; do
  ln -sf /dev/null "/etc/systemd/system/$unit"
done

# A guest sends nothing out unless its user-data asks, and has no login prompt in its console log.
for unit in apt-daily.timer apt-daily-upgrade.timer motd-news.timer console-getty.service; do
  ln -sf /dev/null "/etc/systemd/system/$unit"
done

# Official container images stop packages from starting services. Ubuntu's also has a user
# named like cloud-init's default one, which cloud-init would then leave half set up.
rm -f /usr/sbin/policy-rc.d
if id ubuntu >/dev/null 2>&1; then userdel --remove ubuntu; fi

mkdir -p /var/lib/cloud/seed/nocloud
cat >/etc/cloud/cloud.cfg.d/99-firstboot-sandbox.cfg <<'CONFIG'
# NoCloud only, so that no guest probes a metadata address.
datasource_list: [NoCloud, None]
# A container may change none of these three, and each attempt would be logged as a fault.
network: {config: disabled}
locale: C.UTF-8
preserve_hostname: true
CONFIG
