#cloud-config
package_update: true
package_upgrade: true
packages:
  - ufw
  - unattended-upgrades

write_files:
  - path: /etc/apt/apt.conf.d/52unattended-upgrades-local
    content: |
      APT::Periodic::Update-Package-Lists "1";
      APT::Periodic::Unattended-Upgrade "1";
      Unattended-Upgrade::Remove-Unused-Dependencies "true";

runcmd:
  - set -e
  - ufw default deny incoming
  # SSH is let through before the firewall is turned on.
  - ufw allow 22/tcp
  - ufw allow 80,443/tcp
  - ufw --force enable

# A new kernel needs a reboot, and this one waits until everything above has run.
power_state:
  mode: reboot
  condition: test -f /var/run/reboot-required
