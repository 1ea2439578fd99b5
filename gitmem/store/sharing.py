"""`core.sharedRepository`: git lets a group write in such a repository whatever the umask, and so must gitmem."""

import os
import stat
from contextlib import suppress
from pathlib import Path

_GROUP, _EVERYBODY = 0o660, 0o664
_NAMED = {
    **dict.fromkeys(("1", "group", "true", "yes", "on"), _GROUP),
    **dict.fromkeys(("2", "all", "world", "everybody"), _EVERYBODY),
}
# Git shares what it puts there, and they can be large. gitmem shares each object as it stores it.
_NOT_SEARCHED = {"objects", "lfs", "modules"}


class Sharing:
    """Sets the permissions of files in a git folder as git does. It does nothing in a repository that is not shared."""

    def __init__(self, git_dir: Path, setting: str) -> None:
        self._git_dir = git_dir
        self._is_exact = setting.lower() not in _NAMED
        """An octal number replaces the permissions; a name adds to them."""
        is_octal = not setting.strip("01234567")
        self._bits = _NAMED.get(setting.lower()) or (int(setting or "0", 8) & 0o666 if is_octal else 0)

    def share(self, *paths: Path) -> None:
        for path in paths if self._bits and os.name != "nt" else ():
            with suppress(OSError):  # It has gone, or it is another member's.
                found = path.lstat().st_mode
                if not stat.S_ISLNK(found) and (wanted := self._mode(found)) != stat.S_IMODE(found):
                    path.chmod(wanted)

    def share_all(self) -> None:
        """Shares what libgit2 and SQLite created, and whatever else no other member needs at once."""
        for folder, folders, files in os.walk(self._git_dir) if self._bits else ():
            if folder == str(self._git_dir):
                folders[:] = set(folders) - _NOT_SEARCHED
            self.share(*(Path(folder, name) for name in folders + files))

    def _mode(self, found: int) -> int:
        bits = self._bits if found & stat.S_IWUSR else self._bits & ~0o222
        if found & stat.S_IXUSR:
            bits |= (bits & 0o444) >> 2
        kept = stat.S_IMODE(found) & ~0o777 if self._is_exact else stat.S_IMODE(found)
        return kept | bits | (stat.S_ISGID if stat.S_ISDIR(found) and bits & 0o060 else 0)
