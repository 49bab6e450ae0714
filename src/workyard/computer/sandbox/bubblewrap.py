"""bubblewrap: the boundary becomes mounts, in namespaces of the sandbox's own."""

import os
import shutil
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

from workyard.computer.sandbox.confinement import Confinement, Launch, Unavailable, complaint_of
from workyard.computer.sandbox.inside.paths import hold
from workyard.errors import Conflict
from workyard.policy.boundary import is_within

_NAMESPACES = ("--unshare-pid", "--unshare-net", "--unshare-ipc", "--unshare-uts", "--unshare-cgroup-try")
# As the namespace's first process, the supervisor gets no signal from inside and takes all along at its end.
_ISOLATION = (*_NAMESPACES, "--as-pid-1", "--die-with-parent", "--cap-drop", "ALL")
_ONE_USER = ("--unshare-user",)
_ANY_OWNER = ("--cap-add", "CAP_DAC_OVERRIDE", "--cap-add", "CAP_FOWNER")
_KERNEL = {"/proc": ("--proc", "/proc"), "/dev": ("--dev", "/dev")}

_Step = tuple[str, ...]


class Bubblewrap(Confinement):
    name = "bubblewrap"
    own_devices = True
    own_network = True

    @classmethod
    async def probe(cls, path: str) -> None:
        program, root = _program(path), hold("/")
        mounts = ("--ro-bind-fd", str(root), "/", *_KERNEL["/proc"], *_KERNEL["/dev"])
        try:
            argv = (program, *_ISOLATION, *_ONE_USER, *mounts, "/bin/sh", "-c", ":")
            said = await complaint_of(*argv, descriptors=[root])
        finally:
            os.close(root)
        if said:
            raise Unavailable(
                f"bubblewrap cannot make a sandbox here ({said}).",
                "Update it to a version that has --bind-fd, as 0.10 does."
                if "--ro-bind-fd" in said
                else "Allow it user namespaces: on Ubuntu with an AppArmor profile for bwrap, "
                "in a container through the container's security options.",
            )

    @property
    def tmp(self) -> str:
        """A workspace or extra folder that is /tmp itself keeps that name."""
        return self.boundary.scratch if any(zone.path == "/tmp" for zone in self.boundary.zones) else "/tmp"

    def launch(self) -> Launch:
        self._clear_mount_points()
        identity = _ANY_OWNER if self.is_root_in_anothers_folder else _ONE_USER
        held: list[int] = []

        def bind(source: str, target: str, option: str) -> _Step:
            try:
                held.append(hold(source))
            except OSError as error:
                raise Conflict(f"{source} cannot be put in the sandbox: {error.strerror}.") from None
            on_failure.callback(os.close, held[-1])
            return f"{option}-fd", str(held[-1]), target

        with ExitStack() as on_failure:
            wrapper = [_program(self.path), *_ISOLATION, *identity, *self._mounts(bind), "--"]
            on_failure.pop_all()
        return Launch(wrapper, {"leave_keyring": True}, held)

    def diagnostics(self) -> list[str]:
        if self.access.outside == "none":
            return []
        return ["Commands can connect to Unix sockets in the outside folders, other than /run and /tmp."]

    def _mounts(self, bind: Callable[[str, str, str], _Step]) -> list[str]:
        """`bind` mounts by descriptor, for what a running command could swap for a link meanwhile."""
        steps: dict[str, _Step] = {"/sys": ("--ro-bind-try", "/sys", "/sys")}
        sealed = []
        if self.boundary.zone_of("/") is None:
            links = filter(Path.is_symlink, Path("/").iterdir())
            steps |= {str(link): ("--symlink", os.readlink(link), str(link)) for link in links}
            sealed.append("/")
        # A mount point cannot be renamed.
        bound = {pin: (pin, "--bind") for pin in self.pinned_folders() if self.boundary.shows(pin)}
        for zone in self.present_zones():
            path = zone.path
            if (zone.mode, zone.purpose) == ("read", "system"):
                steps[path] = ("--ro-bind", path, path)
            elif zone.mode != "hidden":
                bound[path] = (path, "--bind" if zone.mode == "write" else "--ro-bind")
            elif path in _KERNEL or not self.boundary.shows(os.path.dirname(path)):
                continue
            elif os.path.isdir(path):
                steps[path] = ("--tmpfs", path)
                sealed.append(path)
            else:
                steps[path] = ("--ro-bind", "/dev/null", path)  # mounted nodev, so it cannot be opened
        steps |= _KERNEL
        if self.tmp == "/tmp":
            bound["/tmp"] = (self.boundary.scratch, "--bind")
        steps |= {target: bind(source, target, option) for target, (source, option) in bound.items()}
        # A folder sorts before what it holds, and is made read-only only once that is mounted.
        ordered = [steps[path] for path in sorted(steps)] + [("--remount-ro", path) for path in sealed]
        return [word for step in ordered for word in step]

    def _clear_mount_points(self) -> None:
        """Zones under /tmp are mounted inside the scratch folder, where a command may have left links."""
        for zone in self.boundary.zones:
            if is_within(zone.path, "/tmp"):
                point = Path(self.boundary.scratch)
                for name in Path(zone.path).parts[2:]:
                    point /= name
                    if point.is_symlink() or point.is_file():
                        point.unlink()


def _program(path: str) -> str:
    if program := shutil.which("bwrap", path=path):
        return program
    raise Unavailable("bubblewrap is not installed.", "Install your system's `bubblewrap` package.")
