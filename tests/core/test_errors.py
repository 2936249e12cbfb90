import pytest

import symgd as sg


def test_a_notebook_shows_the_caller_s_line_and_the_cause():
    with pytest.raises(sg.ParseError) as caught:
        sg.check_convex("x^^2")
    line, message = caught.value._render_traceback_()
    assert line.endswith('sg.check_convex("x^^2")')
    assert message == f"ParseError: {caught.value}"
