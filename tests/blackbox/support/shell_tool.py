"""Calls the shell prefix as Claude Code's Bash tool does."""

import shlex
import subprocess

from .calls import Reply


def tool_script(command, cwd_file, snapshot="/missing/snapshot-bash-1.sh", null_input=True):
    return (f"source {shlex.quote(str(snapshot))} 2>/dev/null || true && "
            "{ 'eval' 'case $0 in *) ;; esac' 2>/dev/null || :; } && "
            f"eval {shlex.quote(command)}{' < /dev/null' if null_input else ''} && "
            f"pwd -P >| {shlex.quote(str(cwd_file))}")


class ShellCall:
    """One call, whose stdout and stderr are one file. `plain` leaves PALMS out."""

    def __init__(self, palms, command, plain=False, null_input=True, **options):
        self.output = palms.new_path("output")
        self.cwd_file = palms.new_path("cwd")
        script = tool_script(command, self.cwd_file, null_input=null_input)
        argv = ["/bin/bash", "-c"] if plain else [palms.program, "--shell"]
        options["env"] = {"SHELL": "/bin/bash", **options.get("env", {})}
        with open(self.output, "ab") as output:
            streams = {"stdout": output, "stderr": subprocess.STDOUT}
            self.call = palms.spawn([*argv, script], **{**streams, **options})
        self.process = self.call.process

    def finish(self, input=None):
        piped = self.call.finish(input)
        return Reply(piped.code, piped.stdout or self.output.read_bytes(), piped.stderr)

    @property
    def folder(self):
        """Where the client would start its next call; None when it was not told."""
        return self.cwd_file.read_text().rstrip("\n") if self.cwd_file.exists() else None


def shell(palms, command, **options):
    return ShellCall(palms, command, **options).finish()


def run_of(palms, command):
    """The record of the one run of that command."""
    (listed,) = [run for run in palms.list("--all") if run["command"] == command]
    return palms.show(listed["run_id"], caller="bystander")
