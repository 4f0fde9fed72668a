#!/bin/sh
# scene.sh DIR: makes DIR/work, a repository with the files that the requests speak of.
set -eu
mkdir -p "$1/work" && cd "$1" && git init -q --bare remote.git && cd work
git init -q -b main && git config user.name test && git config user.email test@example.org
mkdir src docs logs build tmp images cache node_modules lib tests dist
for file in notes.txt todo.txt a.txt b.txt names.txt numbers.txt main.py app.log error.log data.csv \
    config.json config.yaml README.md report.pdf deploy.sh run.sh photo.jpg photos.zip old.log.gz \
    backup.tar.gz requirements.txt src/util.py docs/guide.md logs/x.log build/index.html tmp/x \
    images/a.png node_modules/x main.c util.c setup.py server.log people.csv release.tar.gz \
    photos.tar old.tar.xz requirements-dev.txt reqs.txt fix.patch dump.sql.gz; do
    echo one >"$file"
done
git add . && git commit -q -m first && git remote add origin ../remote.git && git push -q -u origin main
git branch old-work && git commit -q --allow-empty -m second
echo two >>main.py && echo two >>notes.txt && git add notes.txt
