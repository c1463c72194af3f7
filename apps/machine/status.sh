#!/bin/sh
set -eu
uptime
echo
df -h "$HOME"
echo
# Only names are listed, because a command line can hold a secret.
echo '%CPU %MEM COMMAND'
ps -A -o pcpu= -o pmem= -o comm= | sort -rn | sed 5q
