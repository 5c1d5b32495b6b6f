"""Distilling on a server that has a language model. Nobody tells a server that a session has ended, so it waits."""

import logging
from collections.abc import Callable
from dataclasses import replace
from datetime import timedelta

from wellkept.access.authorization import Action, authorize
from wellkept.core.errors import WellkeptError
from wellkept.core.kinds import Access
from wellkept.core.options import LanguageModel
from wellkept.core.scope import Caller
from wellkept.distill.flow import distill
from wellkept.distill.sessions import Choice
from wellkept.engine import Engine

IDLE = timedelta(minutes=10)
RECENT = timedelta(days=3)  # older history is distilled only on request, since that has a price


def distill_idle_sessions(engine: Engine, model: LanguageModel, is_stopping: Callable[[], bool]) -> None:
    choice = Choice(since=engine.now() - RECENT, idle=IDLE)
    for tenant in engine.store.tenants():
        with engine.store.reading(tenant) as tx:
            speakers = tx.messages.spoken_since(engine.now() - RECENT)
        for user, project_id in speakers:
            if is_stopping():
                return
            caller = Caller(engine.fields.path(tenant), engine.fields.path(user), access=Access.WRITER)
            try:
                scope = authorize(engine, caller, Action.UPDATE)
                project = next((project for project in scope.projects if project.id == project_id), None)
                if project or project_id is None:
                    distill(engine, replace(scope, project=project), choice, model)
            except WellkeptError as error:
                logging.getLogger("wellkept").warning("A session was not distilled. %s", error)
