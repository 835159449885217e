"""`docker` and `devcontainer`: the HTTP protocol, served by a container with no network of its own.

It shares the loopback of a second, empty container, where a relay joins two ports to two sockets of the host: one
leads in to the harness, and the other, if the file grants a network, out to the sandbox's own proxy.
"""

import asyncio
import json
import os
import re
import secrets
import socket
import sys
import time
from collections.abc import Awaitable, Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

import httpx2

from runtime.events import Notice
from runtime.harnesses.acp import HarnessFailed
from runtime.harnesses.outside.devcontainer import Recipe, recipe_for
from runtime.harnesses.outside.driver import HOME, Driver, Task
from runtime.harnesses.outside.engine import Engine
from runtime.harnesses.outside.lacks import engine_of
from runtime.harnesses.outside.programs import INSIDE
from runtime.harnesses.outside.retelling import Retelling
from runtime.harnesses.outside.service import Service
from runtime.sandbox import bwrap
from runtime.sandbox.grants import Mount, Place, mounts_for, working_directory
from runtime.sandbox.launch import proxy_variables, python
from runtime.sandbox.proxy import Proxy
from runtime.sandbox.worker.watch import MEMORY_BYTES, PROCESSES
from runtime.spec.os_env import OsEnv

EMPTY_IMAGE = "localhost/greenroom-relay:1"
SOCKETS = Path("/run/sockets")
START_SECONDS = 60
POLL_SECONDS = 0.05
CONFINEMENT = (
    *("--detach", "--pull=never", "--label=greenroom=harness", "--read-only", "--stop-timeout=0", "--no-healthcheck"),
    *("--cap-drop=ALL", "--security-opt=no-new-privileges", "--ipc=private"),
    *(f"--memory={MEMORY_BYTES}", f"--memory-swap={MEMORY_BYTES}", f"--pids-limit={PROCESSES}"),
    *("--ulimit=nofile=1024:1024", "--ulimit=nproc=4096:4096", f"--ulimit=fsize={2**30}:{2**30}"),
    *("--log-driver=json-file", "--log-opt=max-size=1m", f"--tmpfs=/tmp:rw,exec,mode=1777,size={bwrap.SCRATCH_BYTES}"),
)
# By default it passes the host's proxy settings in, and adds three writable folders of no set size.
OF_PODMAN = ("--http-proxy=false", "--read-only-tmpfs=false")


class Container(Driver):
    _service: Service | None = None

    async def run(self, task: Task, told: Retelling) -> None:
        if self._service and not await self._service.tell("GET", "/info"):
            await self.close()
        self._service = self._service or await self._start(told)
        await self._service.run(task.body(self._folder), told)

    async def close(self) -> None:
        self._service = None
        await super().close()

    async def _start(self, told: Retelling) -> Service:
        os_env = self.kit.spec.os_env or OsEnv()
        place = replace(self.place(), seen_as=Place.seen_as, outside_paths=False, folders=())
        mounts, self._folder = _granted(os_env, place), str(working_directory(os_env, place))
        recipe = recipe_for(self.kit.spec.executor, place.workspace.resolve() / os_env.locate("."))
        if recipe.ignored:
            unused = self.kit.host.masked(", ".join(recipe.ignored))[:500]
            told.log.append(Notice(text=f"These settings of devcontainer.json are not used: {unused}."))
        name, sockets, private = f"greenroom-{secrets.token_hex(8)}", self.scratch(), self.scratch()
        # A socket's path has room for only a hundred bytes.
        self.exits.callback(os.close, descriptor := os.open(sockets, os.O_RDONLY))
        near = Path(f"/proc/self/fd/{descriptor}")
        proxy_port = await self._open_proxy(os_env, near / "out", recipe.port)
        passed = {key: self.kit.expand(f"${{{key}}}") for key in os_env.sandbox.env_passthrough}
        network = proxy_variables(proxy_port) | {"no_proxy": "127.0.0.1,localhost"} if proxy_port else {}
        variables = _env_file(recipe.env | passed | network | {"HOME": str(HOME), "PORT": str(recipe.port)})

        engine = await Engine.start(engine_of(self.kit.host.settings()), [name, f"{name}-relay"])
        self.exits.push_async_callback(engine.close)
        options = await _options(engine)
        await _find_images(engine, recipe, private)
        relay = [str(python()), "-I", "-S", str(INSIDE.target / "relay.py"), str(SOCKETS), str(recipe.port)]
        lent = _mount_options([*_for_python(), INSIDE, Mount(sockets, SOCKETS, writable=True)])
        printed = await engine.do(
            "run", *options, f"--name={name}-relay", "--network=none", *lent, EMPTY_IMAGE, *relay, str(proxy_port)
        )
        # Without control groups, an engine only warns.
        if re.search(r"(?i)limit.*(ignored|discarded)", printed):
            raise HarnessFailed(f"cannot have its memory and processes limited here.{self.printed(printed)}")
        await self._until(engine, f"{name}-relay", lambda: asyncio.to_thread((sockets / "in").exists))
        hosts = Mount(bwrap.HERE / "etc/hosts", Path("/etc/hosts"), writable=False)
        options += [f"--name={name}", f"--network=container:{name}-relay", *_mount_options([*mounts, hosts])]
        try:
            (private / "env").write_text(variables, encoding="utf-8")
            await engine.do("run", *options, f"--env-file={private / 'env'}", "--", recipe.image)
        finally:
            (private / "env").unlink(missing_ok=True)

        transport = httpx2.AsyncHTTPTransport(uds=str(near / "in"), trust_env=False)
        client = httpx2.AsyncClient(transport=transport, base_url=f"http://127.0.0.1:{recipe.port}", trust_env=False)
        service = Service(await self.exits.enter_async_context(client))
        await self._until(engine, name, lambda: service.tell("GET", "/info"))
        self.exits.push_async_callback(service.tell, "POST", "/shutdown")
        return service

    async def _open_proxy(self, os_env: OsEnv, path: Path, taken: int) -> int:
        """The port at which the container finds it, or 0 for no network."""
        reach = self.kit.host.place.reach
        if not (os_env.sandbox.allow_network and reach):
            return 0
        proxy, listener = Proxy(reach.limited_to(os_env.sandbox.hosts)), socket.socket(socket.AF_UNIX)
        self.exits.enter_context(listener).bind(str(path))
        await proxy.start(listener)
        self.exits.callback(proxy.close)
        return bwrap.PROXY_PORT + (taken == bwrap.PROXY_PORT)

    async def _until(self, engine: Engine, name: str, is_ready: Callable[[], Awaitable[bool]]) -> None:
        deadline = time.monotonic() + START_SECONDS
        while not await is_ready():
            has_ended = "true" not in await engine.do("inspect", "--format={{.State.Running}}", name)
            if has_ended or time.monotonic() > deadline:
                printed = self.printed((await engine.attempt("logs", "--tail=20", name))[1])
                what = (
                    "ended as it started" if has_ended else f"did not answer GET /info within {START_SECONDS} seconds"
                )
                raise HarnessFailed(f"has a container that {what}.{printed}")
            await asyncio.sleep(POLL_SECONDS)


async def _options(engine: Engine) -> list[str]:
    """What it writes must belong to Greenroom's user, whom a rootless engine calls root."""
    is_podman = "podman" in (await engine.do("--version")).lower()
    if is_podman:
        rootless = os.geteuid() != 0
    else:
        rootless = "rootless" in await engine.do("info", "--format={{.SecurityOptions}}")
    user = "0:0" if rootless else f"{os.geteuid()}:{os.getegid()}"
    return [*CONFINEMENT, *(OF_PODMAN if is_podman else ()), f"--user={user}"]


async def _find_images(engine: Engine, recipe: Recipe, scratch: Path) -> None:
    """None is pulled: a file could name any address as its registry, and fill the disk."""
    found, printed = await engine.attempt("image", "inspect", "--format={{.Id}}", "--", recipe.image)
    if not found:
        advice = f"An admin can get it with: {engine.name} pull {recipe.image}"
        raise HarnessFailed(f"cannot find its image on this machine ({printed.strip()[-200:]}). {advice}")
    if not (await engine.attempt("image", "inspect", "--format={{.Id}}", EMPTY_IMAGE))[0]:
        (scratch / "empty.tar").write_bytes(bytes(1024))
        await engine.do("import", str(scratch / "empty.tar"), EMPTY_IMAGE)


def _granted(os_env: OsEnv, place: Place) -> list[Mount]:
    mounts = [mount for mount in mounts_for(os_env, place) if mount.source.exists()]
    if any(folder.resolve().is_relative_to(mount.source) for folder in place.hidden for mount in mounts):
        raise HarnessFailed("cannot have this workspace, which holds Greenroom's own data. Choose another folder.")
    return mounts


def _for_python() -> Iterator[Mount]:
    paths = map(Path, dict.fromkeys(("/usr", "/lib", "/lib64", "/etc/ld.so.cache", sys.base_prefix)))
    return (Mount(path.resolve(), path, writable=False) for path in paths if path.exists())


def _mount_options(mounts: Iterable[Mount]) -> Iterator[str]:
    for mount in mounts:
        if re.search(r'[,"\x00-\x1f]', f"{mount.source}{mount.target}"):
            raise HarnessFailed(f"cannot mount {mount.target}: an engine reads a comma or a quote as another option.")
        yield f"--mount=type=bind,source={mount.source},target={mount.target}{'' if mount.writable else ',readonly'}"


def _env_file(variables: Mapping[str, str]) -> str:
    """On a command line, every user of the machine would see the secrets."""
    for name, value in variables.items():
        if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name) or re.search("[\0\r\n\ud800-\udfff]", value):
            raise HarnessFailed(
                f"cannot be given the variable {json.dumps(name[:100])}: an engine takes one plain line."
            )
    return "".join(f"{name}={value}\n" for name, value in variables.items())
