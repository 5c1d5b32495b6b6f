"""Operations on uploaded files."""

from __future__ import annotations

from wellkept.access.authorization import Action
from wellkept.core.records import Commit, File
from wellkept.handle.call import Call
from wellkept.handle.operation import operation


class Files:
    @operation(Action.CREATE, "POST /files")
    def upload_file(
        self, call: Call, conversation: str | None, name: str, content: bytes, *, encoding: str | None = None
    ) -> File:
        """Keep a file under git. One of the same name in the conversation gets a new version.

        Args:
            conversation: The conversation that it belongs to. With `None`, that of the project's file of this name
                (with no project, of the personal one), or else `default`.
            name: The file's name.
            content: The file's bytes, at most 10 MiB. Text is scrubbed.
            encoding: That of its text, such as `cp1252`, in place of the detected one.
        """
        from wellkept.features.uploads import files as uploads

        return uploads.upload(call.engine, call.scope, conversation, name, content, encoding)

    @operation(Action.UPDATE, "PUT /files/{id}")
    def update_file(self, call: Call, id: str, content: bytes, *, encoding: str | None = None) -> File:
        """Commit a new version of a file.

        Args:
            id: The file's id.
            content: The file's bytes, at most 10 MiB. Text is scrubbed.
            encoding: That of its text, such as `cp1252`, in place of the detected one.
        """
        from wellkept.features.uploads import files as uploads

        return uploads.update(call.engine, call.scope, id, content, encoding)

    @operation(Action.UPDATE, "POST /files/{id}/revert")
    def revert_file(self, call: Call, id: str, version: str) -> File:
        """Commit an earlier version of a file again.

        Args:
            id: The file's id.
            version: A commit's hash, or its first 7 or more digits.
        """
        from wellkept.features.uploads import files as uploads

        return uploads.revert(call.engine, call.scope, id, version)

    @operation(Action.DELETE, "DELETE /files/{id}")
    def delete_file(self, call: Call, id: str) -> File:
        """Commit a file's removal. Its versions stay until `forget`.

        Args:
            id: The file's id.
        """
        from wellkept.features.uploads import files as uploads

        return uploads.delete(call.engine, call.scope, id)

    @operation(Action.READ, "GET /files", cursor="id")
    def files(
        self, call: Call, conversation: str | None = None, *, name: str | None = None, all_projects: bool = False
    ) -> list[File]:
        """List the files, deleted ones included.

        Args:
            conversation: Only those of this conversation.
            name: Only those of this name.
            all_projects: Cover all the user's projects, in place of the handle's.
        """
        from wellkept.features.uploads import files as uploads

        return uploads.listed(call.engine, call.scope, conversation, name)

    @operation(Action.READ, "GET /files/{id}/content")
    def read_file(self, call: Call, id: str, version: str | None = None) -> bytes:
        """Return a file's content.

        Args:
            id: The file's id.
            version: A commit's hash; by default the last.
        """
        from wellkept.features.uploads import files as uploads

        return uploads.content(call.engine, call.scope, id, version)

    @operation(Action.READ, "GET /files/{id}/history")
    def file_history(self, call: Call, id: str, *, limit: int = 50) -> list[Commit]:
        """List a file's commits, newest first.

        Args:
            id: The file's id.
            limit: The most to return, up to 100.
        """
        from wellkept.features.uploads import files as uploads

        return uploads.history(call.engine, call.scope, id, limit)

    @operation(Action.READ, "GET /files/{id}/diff")
    def file_diff(self, call: Call, id: str, version: str | None = None) -> str:
        """Show what a commit changed, as a unified diff.

        Args:
            id: The file's id.
            version: A commit's hash; by default the last.
        """
        from wellkept.features.uploads import files as uploads

        return uploads.diff(call.engine, call.scope, id, version)
