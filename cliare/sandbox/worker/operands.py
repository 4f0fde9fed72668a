"""Where each call that changes a file names it."""

from __future__ import annotations

from typing import NamedTuple

from .call import AT_FDCWD, Call

OPEN_FLAGS_POSITION = {"open": 1, "openat": 2}
_AT_SYMLINK_NOFOLLOW, _AT_SYMLINK_FOLLOW = 0x100, 0x400


class Operand(NamedTuple):
    """Where a call's arguments name a file."""

    #: The positions of the path and of the descriptor that it is relative to.
    path: int | None
    fd: int | None = None
    follow: bool = False
    #: Whether the call needs the file to exist, or not to. None if either will do.
    exists: bool | None = True
    #: The position of the flags that can reverse `follow`.
    flags: int | None = None


WRITE_CALLS = {
    "truncate": (Operand(0, follow=True),),
    "mkdir": (Operand(0, exists=False),),
    "mkdirat": (Operand(1, 0, exists=False),),
    "mknod": (Operand(0, exists=False),),
    "mknodat": (Operand(1, 0, exists=False),),
    "rmdir": (Operand(0),),
    "unlink": (Operand(0),),
    "unlinkat": (Operand(1, 0),),
    "symlink": (Operand(1, exists=False),),
    "symlinkat": (Operand(2, 1, exists=False),),
    "rename": (Operand(0), Operand(1, exists=None)),
    "renameat": (Operand(1, 0), Operand(3, 2, exists=None)),
    "renameat2": (Operand(1, 0), Operand(3, 2, exists=None)),
    # A hard link in the scratch folder would make its source writable.
    "link": (Operand(0), Operand(1, exists=False)),
    "linkat": (Operand(1, 0, flags=4), Operand(3, 2, exists=False)),
}
METADATA_CALLS = {
    **dict.fromkeys(
        ("chmod", "chown", "utime", "utimes", "setxattr", "removexattr"), Operand(0, follow=True)
    ),
    **dict.fromkeys(("lchown", "lsetxattr", "lremovexattr"), Operand(0)),
    **dict.fromkeys(("fchmod", "fchown", "fsetxattr", "fremovexattr"), Operand(None, 0)),
    **dict.fromkeys(("fchmodat", "futimesat"), Operand(1, 0, follow=True)),
    **dict.fromkeys(("fchmodat2", "utimensat"), Operand(1, 0, follow=True, flags=3)),
    "fchownat": Operand(1, 0, follow=True, flags=4),
}


def locate(call: Call, operand: Operand) -> str:
    fd = AT_FDCWD if operand.fd is None else call.integer(operand.fd)
    path = call.text(operand.path) if operand.path is not None and call.args[operand.path] else ""
    if not path:
        return call.descriptor(fd)
    follow = operand.follow
    if operand.flags is not None:
        reverse = _AT_SYMLINK_NOFOLLOW if follow else _AT_SYMLINK_FOLLOW
        follow ^= bool(call.integer(operand.flags) & reverse)
    return call.resolve(path, fd, follow=follow)
