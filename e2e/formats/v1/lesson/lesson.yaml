version: 1
title: The failure that says "done"
text: >-
  All of `runcmd` becomes one shell script, and a script's status is that of its last command. Here a
  command in the middle fails, the last one prints good news, and cloud-init reports "done".
goal: >-
  The configuration is in `/srv/shop`, and no command fails.
checks:
  - test -f /srv/shop/shop.conf
hint: >-
  Read the Output, and compare the two file names. Then make `set -e` the first command, so that the next
  slip stops the script.
explanation: >-
  The name was misspelt, and the `echo` after it hid the failure. With `set -e`, the first command that
  fails ends the script and cloud-init reports an error.
