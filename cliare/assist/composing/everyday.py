"""The tools that a request most often means, among the thousands that tldr describes."""

_NAMES = """
    alias apropos apt awk base64 basename bash bc bg bunzip2 bzip2 cal cat cd chgrp chmod chown
    clear cmp column comm cp crontab curl cut date dd df diff dig dirname dmesg docker du echo env
    exit expand export expr fg file find fmt fold free git grep groups gunzip gzip head history
    host hostname iconv id ifconfig ip jobs join journalctl jq kill killall kubectl last less ln
    locate ls lsblk lscpu lsof make man md5sum mkdir mkfifo mktemp more mount mv nc netstat nice
    nl nohup npm nproc od passwd paste patch pgrep pidof ping pip pkill popd printenv printf ps
    pstree pushd pwd python read readlink realpath rename rev rm rmdir rsync scp sed seq set
    sha1sum sha256sum shred shuf sleep sort source split ss ssh ssh-keygen stat strings su
    systemctl tac tail tar tee time timeout top touch tr tree truncate type umask umount uname
    uniq unset unzip uptime useradd usermod w watch wc wget whereis which who whoami xargs xxd xz
    yes zcat zip
"""
EVERYDAY = frozenset(_NAMES.split())
