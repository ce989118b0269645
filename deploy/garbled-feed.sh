#!/bin/sh
# Sends 100 documents as news.example.cn, 40 of them UTF-8 that was read as GBK, to see HanencFeedGarbled fire.
# Pipe it to `sh` in a hanenc container, which has the settings. Arguments go to `hanenc send`.
set -eu

# The container's root is read-only.
[ -d /dev/shm ] && export TMPDIR=/dev/shm
folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT

python3 -X utf8 -c '
import sys
text = "我们的研究表明，城市里的公园越多，居民的生活质量就越高。这个结果已经在很多国家得到了证实。"
for number in range(100):
    with open(f"{sys.argv[1]}/{number}.txt", "w") as file:
        file.write(text.encode().decode("gbk", "replace") if number < 40 else text)
' "$folder"
hanenc send --source news.example.cn "$@" "$folder"
