"""Which commands cannot be undone, and which reach other people."""

import posixpath
import re
from dataclasses import dataclass

from runtime.policies.shell import commands_in

GIT_OPTIONS_WITH_VALUES = {"-C", "-c", "--git-dir", "--work-tree", "--namespace", "--config-env"}
DESTROYING_PUSHES = ("--force", "--force-with-lease", "--mirror", "--delete", "--prune")
PUBLISHING = {
    "kubectl": {"apply", "create", "delete", "patch", "replace", "rollout", "scale"},
    "helm": {"install", "upgrade", "uninstall", "delete", "rollback"},
    "twine": {"upload"},
    "pulumi": {"up", "destroy"},
    **{name: {"apply", "destroy"} for name in ("terraform", "tofu")},
    **{name: {"push"} for name in ("docker", "podman")},
    **{name: {"publish", "deploy"} for name in ("npm", "pnpm", "yarn", "cargo", "uv", "poetry", "make", "just", "mvn")},
    **{name: {"deploy"} for name in ("aws", "az", "gcloud", "cdk", "sam", "serverless", "firebase", "databricks")},
    **{name: {"deploy"} for name in ("fly", "flyctl", "vercel", "netlify", "wrangler")},
}


@dataclass(frozen=True)
class Risk:
    irreversible: bool
    what: str


def worst_risk(script: str) -> Risk | None:
    risks = (_risk(program, arguments) for program, *arguments in commands_in(script))
    return max((risk for risk in risks if risk), key=lambda risk: risk.irreversible, default=None)


def _risk(program: str, arguments: list[str]) -> Risk | None:
    operands = [word for word in arguments if not word.startswith("-")]
    if program == "git":
        return _git(arguments)
    if program == "rm" and _has(arguments, "rR", "--recursive") and any(map(_is_vital, operands)):
        return Risk(True, "wipes a home or system folder")
    if program == "find" and "-delete" in arguments and operands and _is_vital(operands[0]):
        return Risk(True, "wipes a home or system folder")
    disks = (re.match(r"of=/dev/(?!null|zero|std|fd/|shm/)", word) for word in operands)
    if program.partition(".")[0] in ("mkfs", "wipefs") or (program == "dd" and any(disks)):
        return Risk(True, "overwrites a disk")
    if program == "gh" and {"repo", "delete"} <= set(operands):
        return Risk(True, "deletes a repository")
    if program == "gh" and ({"pr", "merge"} <= set(operands) or {"release", "create"} <= set(operands)):
        return Risk(False, "merges or releases")
    if PUBLISHING.get(program, set()) & set(operands) or program.partition(".")[0] == "deploy":
        return Risk(False, "deploys or publishes")
    return None


def _git(arguments: list[str]) -> Risk | None:
    at = 0
    while at < len(arguments) and arguments[at].startswith("-"):
        at += 2 if arguments[at] in GIT_OPTIONS_WITH_VALUES else 1
    match arguments[at:]:
        case ["push", *rest] if _has(rest, "fd", *DESTROYING_PUSHES) or any(w.startswith(("+", ":")) for w in rest):
            return Risk(True, "overwrites or deletes history on a remote")
        case ["push", *_]:
            return Risk(False, "pushes to a remote")
        case ["reset", *rest] if _has(rest, "", "--hard") and any(re.search(r"/|@\{[up]|FETCH_HEAD", w) for w in rest):
            return Risk(True, "discards local work for a remote's")
    return None


def _has(arguments: list[str], letters: str, *names: str) -> bool:
    """Whether an option is given: alone, in a cluster such as -rf, or cut short as in --rec."""
    for word in arguments:
        if word.startswith("--"):
            if len(word) > 2 and any(name.startswith(word.partition("=")[0]) for name in names):
                return True
        elif word.startswith("-") and set(word) & set(letters):
            return True
    return False


def _is_vital(path: str) -> bool:
    """The root, a folder directly in it other than /tmp, or a home."""
    path = re.sub(r"^(~\w*|\$HOME\b|\$\{HOME\})", "/home/someone", path)
    path = posixpath.normpath(re.sub(r"^/+", "/", path)).removesuffix("/*") or "/"
    return path != "/tmp" and re.fullmatch(r"/[^/]*|/(home|Users)/[^/]+", path) is not None
