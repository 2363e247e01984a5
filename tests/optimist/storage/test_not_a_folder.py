import pytest

import optimist


@pytest.mark.parametrize("name", ["methods", "bibtex", "load", "rerun"])
def test_results_in_place_of_their_folder_are_refused(name):
    with pytest.raises(optimist.InputError, match=r"path of a results folder.*got Results"):
        getattr(optimist, name)(optimist.Results([]))
