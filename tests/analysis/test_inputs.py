"""Slips that pandas makes easy."""

import pandas as pd
import pytest

from qdf import LDF, InputError, leave_one_out


@pytest.mark.parametrize("analyse", [LDF().fit, leave_one_out])
def test_indexes_in_different_orders_are_refused(analyse, normal_groups):
    X, y = normal_groups(0)
    frame, labels = pd.DataFrame(X), pd.Series(y)
    with pytest.raises(InputError, match=r"y\.loc\[X\.index\]"):
        analyse(frame[::-1], labels)
    analyse(frame.set_axis(frame.index + 1), labels)


def test_labels_may_be_a_one_column_frame(normal_groups):
    X, y = normal_groups(0)
    assert leave_one_out(X, pd.DataFrame({"group": y})).errors == leave_one_out(X, y).errors


def test_a_single_case_is_told_how_to_reshape(normal_groups):
    X, y = normal_groups(0)
    with pytest.raises(InputError, match=r"single case.*reshape\(1, -1\)"):
        LDF().fit(X, y).predict(X[0])
