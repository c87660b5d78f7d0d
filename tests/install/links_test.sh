#!/usr/bin/env bash
# Every link in the manual leads to a file. Usage: links_test.sh DIRECTORY_WITH_THE_README
set -euo pipefail
links=0
for page in "$1"/{README.md,docs/*.md}; do
  while read -r target; do
    [[ -e $(dirname "$page")/$target ]] || { echo "$page links to $target" && exit 1; }
    links=$((links + 1))
  done < <(grep -oP ']\(\K[^)#]+' "$page")
done
((links > 0))
