import pytest


@pytest.fixture(params=["model", "words alone"])
def either(request, folder, clock, configured):
    if request.param == "model":
        return folder.open(clock=clock)
    return folder.open(clock=clock, config=configured('[embedder]\nmodel = "none"\n'))
