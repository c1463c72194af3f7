#!/bin/sh
# What this prints is the tool's result. Any exit status but 0 makes it an error.
# To take one argument out of the JSON: name=$(jq -r .name)
set -eu
printf 'Hello! The arguments were: %s\n' "$(cat)"
