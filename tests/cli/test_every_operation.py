"""Every operation has a command, and each of its arguments an option."""

import pytest
import typer

from wellkept.handle import OPERATIONS
from wellkept.interfaces.cli.app import app

# The commands that are not named after their operation.
COMMANDS = {
    "import_from": "import",
    "context_with_ids": "context",
    "can_undo": "undo",
    "undo_consolidation": "consolidate",
    **dict.fromkeys(("rebuild", "catch_up", "rescrub"), "doctor"),
    **dict.fromkeys(("projects", "current_project"), "project list"),
    **{f"{verb}_project": f"project {verb}" for verb in ("rename", "share", "unshare", "accept", "complete")},
    "map_folder": "project map",
    "invitations": "project invitations",
    "save_skill": "skills save",
    "skills": "skills list",
    "skill": "skills show",
    "sync_markdown": "sync",
    **{f"{verb}_file": f"files {verb}" for verb in ("update", "revert", "delete")},
    "upload_file": "files add",
    "files": "files list",
    "read_file": "files show",
    "file_history": "files log",
    "file_diff": "files diff",
    "tenant_facts": "tenant-facts list",
    "add_tenant_fact": "tenant-facts add",
    "clear_tenant_facts": "tenant-facts clear",
    "create_token": "token create",
    "tokens": "token list",
    "revoke_token": "token revoke",
}
# `ingest` and `import` read batches from files, and `distill` takes both its steps.
WITHOUT_A_COMMAND = {"remember_many", "observe_many", "begin_distillation", "finish_distillation"}
# The options that are not named after their argument, for all operations or for one.
OPTIONS = {
    "metadata": "meta",
    "explain": "why",
    "content": "path",
    "scrub.value": None,  # standard input
    "fixes.command": "failed",
    "broken_rules.content": "content",
    "undo_consolidation.id": "undo",
    "upload_file.name": "path",
    "distill.session": "name",
    "map_folder.project": "name",
    **dict.fromkeys(("search.session", "history.session"), "in_session"),
    **dict.fromkeys(("share_project.user", "unshare_project.user"), "member"),
    **{f"forget.{name}": f"whole_{name}" for name in ("project", "user", "session")},
}


@pytest.fixture(scope="module")
def root():
    return typer.main.get_command(app)


@pytest.mark.parametrize("name", sorted(OPERATIONS.keys() - WITHOUT_A_COMMAND))
def test_an_operation_has_a_command_with_all_its_arguments(root, name):
    command = root
    for word in COMMANDS.get(name, name.replace("_", "-")).split():
        command = command.commands[word]
    arguments = OPERATIONS[name].signature.parameters.keys() - {"self", "progress"}
    wanted = {OPTIONS.get(f"{name}.{argument}", OPTIONS.get(argument, argument)) for argument in arguments}
    assert wanted - {None} <= {parameter.name for parameter in command.params}
