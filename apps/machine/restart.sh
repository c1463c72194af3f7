#!/bin/sh
set -eu
# The schema allows one argument, with no quote in it. For anything more, use jq.
service=$(cut -d '"' -f 4)
if [ "$(uname)" = Darwin ]; then
    launchctl kickstart -k "gui/$(id -u)/$service"
else
    systemctl --user restart "$service"
fi
echo "$service has been restarted."
