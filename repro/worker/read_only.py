"""Makes a folder read-only for this process and all that it starts, even as root."""

import ctypes
import os
import struct
from pathlib import Path

_libc = ctypes.CDLL(None, use_errno=True)
_CLONE_NEWNS, _CLONE_NEWUSER = 0x20000, 0x10000000
_MS_RDONLY, _MS_REMOUNT, _MS_BIND, _MS_REC, _MS_PRIVATE = 1, 0x20, 0x1000, 0x4000, 0x40000
_PR_SET_NO_NEW_PRIVS = 38
_CAPABILITY_VERSION = 0x20080522
_CAP_DAC_READ_SEARCH = 1 << 2
_LANDLOCK_CREATE, _LANDLOCK_ADD, _LANDLOCK_RESTRICT = 444, 445, 446
# To write and truncate a file; and in a folder, to remove, make and move entries of every kind.
_FILE_WRITES = 1 << 1 | 1 << 14
_WRITES = _FILE_WRITES | (1 << 14) - (1 << 4)


def protect(folder: str, in_memory: str = "") -> None:
    """Containers and some distributions forbid new namespaces, and there Landlock serves.

    The empty folder `in_memory` is kept off the disk, where that can be had."""
    try:
        by_mount(folder, in_memory)
    except OSError:
        by_landlock(folder)


def by_mount(folder: str, in_memory: str = "") -> None:
    user, group = os.getuid(), os.getgid()
    if _libc.unshare(_CLONE_NEWNS) != 0:
        _try_in_child(user, group)
        _enter_user_namespace(user, group)
    path = os.fsencode(folder)
    _checked(_libc.mount(None, b"/", None, _MS_REC | _MS_PRIVATE, None))
    _checked(_libc.mount(path, path, None, _MS_BIND | _MS_REC, None))
    # A user namespace may not lift these. Their bits are the same for statvfs and mount.
    kept = os.statvfs(folder).f_flag & (os.ST_NOSUID | os.ST_NODEV | os.ST_NOEXEC)
    _checked(_libc.mount(None, path, None, _MS_REMOUNT | _MS_BIND | _MS_RDONLY | kept, None))
    if in_memory:
        _libc.mount(b"tmpfs", os.fsencode(in_memory), b"tmpfs", 0, b"size=4g,mode=700")
    _drop_privileges()


def by_landlock(folder: str) -> None:
    """Landlock only grants, so writing is granted beside each folder on the way to ours."""
    rules = _checked(_libc.syscall(_LANDLOCK_CREATE, struct.pack("Q", _WRITES), ctypes.c_size_t(8), 0))
    inner = Path(folder)
    for parent in inner.parents:
        for path in parent.iterdir() if os.access(str(parent), os.R_OK) else []:
            if path != inner and not path.is_symlink():
                _grant_writes(rules, path)
        inner = parent
    _drop_privileges()
    _checked(_libc.syscall(_LANDLOCK_RESTRICT, rules, 0))
    os.close(rules)


def _grant_writes(rules: int, path: Path) -> None:
    try:
        opened = os.open(str(path), os.O_PATH | os.O_NOFOLLOW)
    except OSError:
        return
    _libc.syscall(_LANDLOCK_ADD, rules, 1, struct.pack("=Qi", _WRITES if path.is_dir() else _FILE_WRITES, opened), 0)
    os.close(opened)


def _try_in_child(user: int, group: int) -> None:
    """AppArmor lets a process into a user namespace and then refuses it all else. There is no way back out."""
    child = os.fork()
    if child == 0:
        try:
            _enter_user_namespace(user, group)
            os._exit(_libc.mount(None, b"/", None, _MS_REC | _MS_PRIVATE, None) != 0)
        finally:
            os._exit(1)
    if os.waitpid(child, 0)[1]:
        raise PermissionError("no user namespace")


def _enter_user_namespace(user: int, group: int) -> None:
    _checked(_libc.unshare(_CLONE_NEWUSER | _CLONE_NEWNS))
    for name, text in (("setgroups", "deny"), ("uid_map", f"{user} {user} 1"), ("gid_map", f"{group} {group} 1")):
        Path("/proc/self", name).write_text(text)


def _drop_privileges() -> None:
    """Root keeps only the right to read, since the cache may lie in another user's home."""
    header = ctypes.create_string_buffer(struct.pack("Ii", _CAPABILITY_VERSION, 0))
    held = ctypes.create_string_buffer(24)
    _checked(_libc.capget(header, held))
    kept = struct.unpack("6I", held.raw)[1] & _CAP_DAC_READ_SEARCH if os.getuid() == 0 else 0
    _checked(_libc.capset(header, struct.pack("6I", kept, kept, 0, 0, 0, 0)))
    _checked(_libc.prctl(_PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))


def _checked(result: int) -> int:
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result
