"""A project follows its repository, and no other."""

import shutil

import pytest
from support import git, new_repository, share

FACT = "Our staging database is PostgreSQL 16."


def known_in(mem, path):
    return [memory.text for memory in mem.scoped(project=path).list()]


@pytest.fixture
def app(mem, tmp_path):
    path = new_repository(tmp_path / "work" / "app")
    mem.scoped(project=path).remember(FACT, scope="project")
    return path


@pytest.mark.parametrize("commits", [True, False])
def test_it_survives_a_rename_and_a_move(mem, tmp_path, commits):
    path = new_repository(tmp_path / "work" / "app", commits=commits)
    mem.scoped(project=path).remember(FACT, scope="project")
    for place in (tmp_path / "work" / "shop", tmp_path / "elsewhere"):
        path = path.rename(place)
        assert known_in(mem, path) == [FACT]
        mem.scoped(project=path).observe("Done.", role="tool")
        assert [(project.name, project.folders) for project in mem.projects()] == [("app", (str(path),))]


def test_an_unrelated_repository_stays_apart_even_in_the_same_place(mem, app, tmp_path):
    assert known_in(mem, new_repository(tmp_path / "home" / "app")) == []
    moved = app.rename(app.with_name("old"))
    assert known_in(mem, new_repository(app)) == []
    mem.scoped(project=app).remember("The brand colour is teal.", scope="project")
    assert (known_in(mem, moved), known_in(mem, app)) == ([FACT], ["The brand colour is teal."])


def test_a_deleted_repository_is_not_taken_for_the_next_one_made(mem, app, tmp_path):
    shutil.rmtree(app)
    assert known_in(mem, new_repository(tmp_path / "work" / "next")) == []


def test_a_new_clone_in_the_same_place_keeps_the_project(mem, app):
    git(app, "remote", "add", "origin", "git@example.com:ana/app.git")
    mem.scoped(project=app).observe("Done.", role="tool")
    shutil.rmtree(app)
    git(new_repository(app), "remote", "add", "origin", "https://ana:word@example.com/Ana/app/")
    assert known_in(mem, app) == [FACT]


@pytest.mark.local_only("a server cannot see that its client's folder is gone")
def test_a_copy_takes_over_only_once_the_original_is_gone(mem, app, tmp_path):
    copy = shutil.copytree(app, tmp_path / "disk" / "app")
    assert known_in(mem, copy) == []
    shutil.rmtree(app)
    assert known_in(mem, copy) == [FACT]


def test_a_project_without_marks_keeps_its_folder_and_gains_them(mem, tmp_path):
    (path := tmp_path / "app").mkdir()
    mem.map_folder(path, "shop")
    git(path, "init")
    mem.scoped(project=path).remember(FACT, scope="project")
    assert known_in(mem, path.rename(tmp_path / "renamed")) == [FACT]


def test_another_user_learns_nothing_of_where_a_shared_project_lies(mem, app):
    share(mem, "app", "ben")
    (seen,) = mem.scoped(user="ben").projects()
    assert (seen.folders, seen.marks) == ((), {}) and mem.projects()[0].marks
    assert known_in(mem.scoped(user="ben"), app) == []
